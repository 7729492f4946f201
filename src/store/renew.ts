/** Sets a key as the newest, and drops the oldest beyond `most`. */
export function renew<Value>(map: Map<string, Value>, key: string, value: Value, most: number): void {
  map.delete(key);
  map.set(key, value);
  for (const oldest of map.keys()) if (map.size <= most || !map.delete(oldest)) break;
}
