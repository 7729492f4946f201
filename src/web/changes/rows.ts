import {
  defaultRangeExtractor,
  measureElement,
  type Range,
  useVirtualizer,
  type VirtualItem,
} from '@tanstack/react-virtual';
import { type KeyboardEvent, useCallback, useRef, useState } from 'react';
import { flushSync } from 'react-dom';

/** Long code is highlighted a block at a time, as it comes into view. */
export const BLOCK_ROWS = 250;

/**
 * A virtual list. Spread `place(item)` on each row, inside an element that has `canvas`. Where rows hold an element with
 * `data-stop`, Tab stops at that of the row `entry`, and `onKeyDown` reaches the others.
 */
export function useRows(count: number, rowPx: number, hasStop = (_index: number) => true) {
  const scroller = useRef<HTMLDivElement>(null);
  /** The row that last had the focus. It stays in the page, or scrolling would take the focus away. */
  const [cursor, setCursor] = useState(-1);
  const list = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowPx,
    // Behind another tab every row measures nothing.
    measureElement: (...row) => measureElement(...row) || rowPx,
    overscan: 12,
    rangeExtractor: useCallback(
      (range: Range) => {
        const near = defaultRangeExtractor(range);
        return cursor < 0 || cursor >= range.count || near.includes(cursor)
          ? near
          : [...near, cursor].sort((a, b) => a - b);
      },
      [cursor],
    ),
  });
  const shown = list.getVirtualItems();
  const { startIndex = 0, endIndex = 0 } = list.range ?? {};

  function stopFrom(index: number, step: number): number | undefined {
    for (let at = index; at >= 0 && at < count; at += step) if (hasStop(at)) return at;
    return undefined;
  }

  /** Focuses the first stop from `index` on, in the direction of `step`. */
  function focusRow(index: number, step = 1, align?: 'center'): HTMLElement | undefined {
    const at = stopFrom(index, step);
    if (at === undefined) return undefined;
    flushSync(() => setCursor(at));
    list.scrollToIndex(at, { align });
    const stop = [...(scroller.current?.querySelectorAll<HTMLElement>(`[data-index="${at}"] [data-stop]`) ?? [])].at(
      -1,
    );
    stop?.focus({ preventScroll: true });
    return stop;
  }

  /** Gives the stop that the key has led to. */
  function onKeyDown(event: KeyboardEvent<HTMLElement>): HTMLElement | undefined {
    const target = event.target as HTMLElement;
    if (!target.matches('[data-stop]') || event.altKey || event.shiftKey) return undefined;
    const at = Number(target.closest<HTMLElement>('[data-index]')?.dataset.index);
    const page = Math.max(endIndex - startIndex - 1, 1);
    const moves: Record<string, [number, number]> = {
      ArrowDown: [at + 1, 1],
      ArrowUp: [at - 1, -1],
      PageDown: [Math.min(at + page, count - 1), -1],
      PageUp: [Math.max(at - page, 0), 1],
      Home: [0, 1],
      End: [count - 1, -1],
    };
    const move = moves[event.key];
    if (!move) return undefined;
    event.preventDefault();
    return focusRow(...move);
  }

  return {
    scroller,
    list,
    shown,
    entry: cursor >= startIndex && cursor <= endIndex && hasStop(cursor) ? cursor : stopFrom(startIndex, 1),
    focusRow,
    onKeyDown,
    canvas: { position: 'relative', height: list.getTotalSize() } as const,
    place: ({ index, start }: VirtualItem) => ({
      ref: list.measureElement,
      'data-index': index,
      onFocus: () => setCursor(index),
      style: { position: 'absolute', insetInline: 0, top: start } as const,
    }),
  };
}

/** The shown rows by the index at which their block starts. */
export function inBlocks(shown: VirtualItem[]): [number, VirtualItem[]][] {
  const startOf = ({ index }: VirtualItem) => index - (index % BLOCK_ROWS);
  return [...new Set(shown.map(startOf))].map((start) => [start, shown.filter((row) => startOf(row) === start)]);
}

/** In a list that is drawn whole, the up and down arrows move the focus among the elements that have `data-stop`. */
export function stepFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>('[data-stop]')];
  const at = stops.indexOf(event.target as HTMLElement);
  if (at < 0) return;
  event.preventDefault();
  stops[at + step]?.focus();
}
