import { elementScroll, measureElement, useVirtualizer } from '@tanstack/react-virtual';
import { ArrowDown } from 'lucide-react';
import { useCallback, useEffect, useMemo, useState } from 'react';
import { ChangeChip } from '../changes/chip.tsx';
import { useTurnChanges } from '../changes/summaries.ts';
import { draftOf } from '../composer/draft.ts';
import { useStore } from '../data/store.ts';
import { ItemView } from '../transcript/item.tsx';
import { type Row, toRows } from '../transcript/rows.ts';
import type { SharedTranscript } from '../transcript/store.ts';
import { Button } from '../ui/button.tsx';
import { useFollow } from './follow.ts';
import { useSeek } from './seek.ts';

/** Older items are fetched once the view is this many rows from the first. */
const LOOKAHEAD_ROWS = 15;
const ROW_PX = 48;
const INDENT_PX = 22;

export const columnClass = 'mx-auto w-full max-w-208 @md:px-5 px-3';

interface Props {
  sessionId: string;
  transcript: SharedTranscript;
  root: string | undefined;
}

export function ItemList({ sessionId, transcript, root }: Props) {
  const { items, olderError } = useStore(transcript);
  const [toggled, setToggled] = useState<ReadonlyMap<number, boolean>>(new Map());
  const toggle = useCallback((n: number, open: boolean) => setToggled((old) => new Map(old).set(n, open)), []);
  const rows = useMemo(() => toRows(items, toggled), [items, toggled]);
  const { scroller, away, follow } = useFollow();
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.item.n ?? 0, [rows]),
    estimateSize: () => ROW_PX,
    // Behind another tab every row measures nothing.
    measureElement: (row, entry, list): number =>
      measureElement(row, entry, list) || (list.measurementsCache[list.indexFromElement(row)]?.size ?? ROW_PX),
    overscan: 6,
    paddingStart: 12,
    paddingEnd: 12,
    // The virtualiser keeps the position when older items come. Following the end is left to `useFollow`.
    anchorTo: 'end',
    scrollEndThreshold: -1,
    scrollToFn: (...scroll) => follow.adjust(() => elementScroll(...scroll)),
  });
  const shown = virtualizer.getVirtualItems();
  const changes = useTurnChanges(sessionId, items[0]?.at ?? 0);
  const lastRows = useMemo(() => new Map(rows.map(({ item }, index) => [item.turnId, index])), [rows]);
  const sought = useSeek(sessionId, transcript, {
    rows,
    open: (n) => toggle(n, true),
    scrollTo(index) {
      follow.release();
      virtualizer.scrollToIndex(index, { align: 'start' });
    },
  });

  const first = items[0]?.n ?? 1;
  const nearTop = (away || rows.length < 3 * LOOKAHEAD_ROWS) && (shown[0]?.index ?? 0) < LOOKAHEAD_ROWS;
  useEffect(() => {
    if (first > 1 && nearTop) void transcript.loadOlder();
  }, [first, nearTop, transcript]);

  const sending = useStore(draftOf(sessionId), (draft) => draft.sending.length > 0);
  useEffect(() => {
    if (sending) follow.resume();
  }, [sending, follow]);

  return (
    <div className="relative min-h-0 flex-1">
      <div
        ref={scroller}
        role="log"
        aria-label="Transcript"
        // Rows come and go as the user scrolls, which is no news. The header announces the state.
        aria-live="off"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        className="h-full overflow-y-auto overflow-x-hidden text-base [overflow-anchor:none]"
        onScroll={follow.sync}
        onClickCapture={({ target }) => (target as Element).closest('[aria-expanded]') && follow.release()}
      >
        <div className="relative" style={{ height: virtualizer.getTotalSize() }}>
          {shown.map(({ index, key, start }) => {
            const { depth, ...row } = rows[index] as Row;
            const set = lastRows.get(row.item.turnId) === index && changes.get(row.item.turnId);
            return (
              <div
                key={key}
                ref={virtualizer.measureElement}
                data-index={index}
                aria-current={row.item.n === sought || undefined}
                className={`absolute inset-x-0 rounded-lg aria-[current]:bg-accent-soft ${columnClass}`}
                style={{ top: start }}
              >
                <div
                  className={depth ? 'flow-root border-l pl-[15px] text-sm' : undefined}
                  style={{ marginLeft: depth && depth * INDENT_PX - 16 }}
                >
                  <ItemView
                    {...row}
                    root={root}
                    sessionId={sessionId}
                    onToggle={toggle}
                    continues={index === rows.length - 1 ? sessionId : undefined}
                  />
                </div>
                {set && <ChangeChip set={set} className="my-1 h-6" />}
              </div>
            );
          })}
        </div>
      </div>
      {olderError && (
        <div
          role="alert"
          className="absolute inset-x-0 top-0 flex items-center gap-2 border-b bg-danger-soft px-3 py-1"
        >
          <span className="mr-auto text-danger">Earlier messages did not load. {olderError}</span>
          <Button onClick={() => transcript.loadOlder()}>Try again</Button>
        </div>
      )}
      {away && (
        <Button
          icon={ArrowDown}
          className="-translate-x-1/2 absolute bottom-3 left-1/2 shadow-popup"
          onClick={follow.resume}
        >
          Jump to latest
        </Button>
      )}
    </div>
  );
}
