import { measureElement, useVirtualizer, type VirtualItem } from '@tanstack/react-virtual';
import { type KeyboardEvent, useRef } from 'react';

/** Long code is highlighted a block at a time, as it comes into view. */
export const BLOCK_ROWS = 250;

/** A virtual list. Spread `place(item)` on each row, inside an element that has `canvas`. */
export function useRows(count: number, rowPx: number) {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowPx,
    // Behind another tab every row measures nothing.
    measureElement: (...row) => measureElement(...row) || rowPx,
    overscan: 12,
  });
  return {
    scroller,
    list,
    shown: list.getVirtualItems(),
    canvas: { position: 'relative', height: list.getTotalSize() } as const,
    place: ({ index, start }: VirtualItem) => ({
      ref: list.measureElement,
      'data-index': index,
      style: { position: 'absolute', insetInline: 0, top: start } as const,
    }),
  };
}

/** The shown rows by the index at which their block starts. */
export function inBlocks(shown: VirtualItem[]): [number, VirtualItem[]][] {
  const startOf = ({ index }: VirtualItem) => index - (index % BLOCK_ROWS);
  return [...new Set(shown.map(startOf))].map((start) => [start, shown.filter((row) => startOf(row) === start)]);
}

/** The up and down arrows move the focus among the elements that have `data-stop`. */
export function stepFocus(event: KeyboardEvent<HTMLElement>): HTMLElement | undefined {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return undefined;
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>('[data-stop]')];
  const at = stops.indexOf(event.target as HTMLElement);
  if (at < 0) return undefined;
  event.preventDefault();
  stops[at + step]?.focus();
  return stops[at + step];
}
