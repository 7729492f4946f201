/** Everything that a path leads to from `starts`, these included. */
export function reachable(starts: string[], next: (id: string) => string[]): Set<string> {
  const found = new Set(starts);
  for (const id of found) for (const other of next(id)) found.add(other);
  return found;
}
