import { useEffect, useEffectEvent, useState } from 'react';
import { useStore } from '../data/store.ts';
import type { Row } from '../transcript/rows.ts';
import type { SharedTranscript } from '../transcript/store.ts';
import { sought } from './sought.ts';

/** Enough rows above the spot that no page arrives, and renumbers the rows, during the scroll. */
const ROWS_ABOVE = 40;
const PAGE_ITEMS = 1000;

interface List {
  rows: Row[];
  open(n: number): void;
  scrollTo(row: number): void;
}

/** Loads back to the spot that `openChatAt` named and scrolls there. Gives the `n` of its item. */
export function useSeek(sessionId: string, transcript: SharedTranscript, { rows, open, scrollTo }: List) {
  const spot = useStore(sought, (value) => (value?.sessionId === sessionId ? value : undefined));
  const first = useStore(transcript, ({ items }) => items[0]?.n ?? 1);
  const [found, setFound] = useState<number>();
  const index = spot
    ? rows.findIndex(({ item }) => ('n' in spot ? item.n === spot.n : item.turnId === spot.turnId))
    : -1;
  /** Opens the item and the calls that it is nested in. Says whether it is there. */
  const reveal = useEffectEvent((n: number | null): boolean => {
    const item = n === null ? undefined : transcript.get().items[n - first];
    if (!item) return false;
    open(item.n);
    reveal(item.parent);
    return true;
  });
  const arrive = useEffectEvent(() => {
    sought.set(undefined);
    setFound(rows[index]?.item.n);
    if (index >= 0) scrollTo(index);
  });
  useEffect(() => {
    if (!spot) return undefined;
    if ('n' in spot && reveal(spot.n) && index < 0) return undefined;
    if (first > 1 && index < ROWS_ABOVE) return void transcript.loadOlder(PAGE_ITEMS);
    // A panel that has just been shown has no size yet.
    const frame = requestAnimationFrame(() => arrive());
    return () => cancelAnimationFrame(frame);
  }, [spot, first, index, transcript]);
  return found;
}
