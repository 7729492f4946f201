export default function Composer({ sessionId }: { sessionId: string; small?: boolean }) {
  return <p>{sessionId}</p>;
}
