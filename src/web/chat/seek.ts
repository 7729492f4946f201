import { useEffect, useEffectEvent, useState } from 'react';
import { soughtTurn } from '../changes/turn-link.ts';
import { useStore } from '../data/store.ts';
import type { Row } from '../transcript/rows.ts';
import type { SharedTranscript } from '../transcript/store.ts';

/** Enough rows above the turn that no page arrives, and renumbers the rows, during the scroll. */
const ROWS_ABOVE = 40;
const PAGE_ITEMS = 1000;

/** Loads back to the turn that `openTurn` named and scrolls there. Gives the `n` of that turn's first item. */
export function useSeek(sessionId: string, transcript: SharedTranscript, rows: Row[], scrollTo: (row: number) => void) {
  const turnId = useStore(soughtTurn, (sought) => (sought?.sessionId === sessionId ? sought.turnId : undefined));
  const first = useStore(transcript, ({ items }) => items[0]?.n ?? 1);
  const [found, setFound] = useState<number>();
  const index = turnId ? rows.findIndex(({ item }) => item.turnId === turnId) : -1;
  const arrive = useEffectEvent(() => {
    soughtTurn.set(undefined);
    setFound(rows[index]?.item.n);
    if (index >= 0) scrollTo(index);
  });
  useEffect(() => {
    if (!turnId) return undefined;
    if (first > 1 && index < ROWS_ABOVE) return void transcript.loadOlder(PAGE_ITEMS);
    // A panel that has just been shown has no size yet.
    const frame = requestAnimationFrame(() => arrive());
    return () => cancelAnimationFrame(frame);
  }, [turnId, first, index, transcript]);
  return found;
}
