export default function CondensedTranscript({ sessionId }: { sessionId: string }) {
  return <p>{sessionId}</p>;
}
