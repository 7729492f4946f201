export default function ChatView({ id }: { id: string }) {
  return <p>{id}</p>;
}
