export default function Markdown({ text }: { text: string; streaming?: boolean }) {
  return <p className="whitespace-pre-wrap">{text}</p>;
}
