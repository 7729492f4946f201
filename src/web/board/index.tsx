export default function BoardView() {
  return <p>Board</p>;
}
