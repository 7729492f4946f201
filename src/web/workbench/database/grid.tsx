import { useVirtualizer } from '@tanstack/react-virtual';
import { type KeyboardEvent, useEffect, useId, useMemo, useRef, useState } from 'react';
import type { Cell } from '../../../contract/index.ts';
import { cx } from '../../ui/classes.ts';
import { CopyButton } from '../../ui/copy-button.tsx';
import { isFull, type Result } from './session.ts';

const ROW_PX = 28;
const SHOWN_CHARS = 48;
const SAMPLED_ROWS = 200;
const DETAIL_CHARS = 100_000;
/** How close to the last row the next page is fetched. */
const AHEAD_ROWS = 200;

const textOf = (cell: Cell | undefined) => String(cell ?? 'NULL');
const clamp = (value: number, count: number) => Math.max(0, Math.min(value, count - 1));
const cellClass = 'shrink-0 truncate border-r px-2 leading-7';
const widthOf = (chars: number) => ({ width: `calc(${chars}ch + 18px)` });

function Detail({ column, cell }: { column: string; cell: Cell }) {
  const text = textOf(cell);
  return (
    <section
      aria-label="Selected value"
      className="flex h-20 shrink-0 items-start gap-3 border-t bg-sunken py-1 pr-1 pl-3"
    >
      <h3 className="max-w-[30%] truncate font-medium text-xs leading-7">{column}</h3>
      <pre
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
        tabIndex={0}
        className={cx(
          'wrap-anywhere h-full flex-1 overflow-y-auto whitespace-pre-wrap py-1.5 text-xs',
          cell === null && 'text-muted italic',
        )}
      >
        {text.length > DETAIL_CHARS ? `${text.slice(0, DETAIL_CHARS)}…` : text}
      </pre>
      <CopyButton label="Copy value" text={text} />
    </section>
  );
}

export function Grid({ result, onNearEnd }: { result: Result; onNearEnd(): void }) {
  const { columns, types, rows, offset, next } = result;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [active, setActive] = useState<{ row: number; column: number }>();
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    paddingStart: ROW_PX,
    scrollPaddingStart: ROW_PX,
    overscan: 10,
  });
  const shown = list.getVirtualItems();
  const wantsMore = next && !isFull(result) && (shown.at(-1)?.index ?? 0) + AHEAD_ROWS >= rows.length && next;
  useEffect(() => void (wantsMore && onNearEnd()), [wantsMore, onNearEnd]);

  const [sample] = useState(() => rows.slice(0, SAMPLED_ROWS).concat(rows.slice(-1)));
  const widths = useMemo(
    () =>
      columns.map((name, at) => {
        // A number gets room to grow in the pages that follow.
        const spare = types[at] === 'number' ? 2 : 0;
        const longest = Math.max(name.length, 4, ...sample.map((row) => textOf(row[at]).length + spare));
        return widthOf(Math.min(longest, SHOWN_CHARS));
      }),
    [columns, types, sample],
  );
  const gutter = widthOf(Math.max(String(offset + rows.length).length, next ? 5 : 2));
  const gutterClass = cx(cellClass, 'sticky left-0 bg-sunken text-right text-muted');

  function onKeyDown(event: KeyboardEvent) {
    const { row, column } = active ?? { row: -1, column: 0 };
    const page = Math.floor(event.currentTarget.clientHeight / ROW_PX) - 1;
    const jumps = event.ctrlKey || event.metaKey;
    const moves: Record<string, [number, number]> = {
      ArrowDown: [row + 1, column],
      ArrowUp: [row - 1, column],
      ArrowRight: [row, column + 1],
      ArrowLeft: [row, column - 1],
      PageDown: [row + page, column],
      PageUp: [row - page, column],
      Home: [jumps ? 0 : row, 0],
      End: jumps ? [rows.length, column] : [row, columns.length],
    };
    const move = moves[event.key];
    if (event.key === 'Escape') setActive(undefined);
    if (!move || rows.length === 0) return;
    event.preventDefault();
    const to = { row: clamp(move[0], rows.length), column: clamp(move[1], columns.length) };
    setActive(to);
    list.scrollToIndex(to.row);
    const heading = document.getElementById(`${id}-${to.column}`);
    if (to.column !== column) heading?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }

  const activeShown = shown.some(({ index }) => index === active?.row);
  return (
    <>
      {/* biome-ignore-start lint/a11y: a virtual grid, which keeps the focus itself and names its active cell */}
      <div
        ref={scroller}
        role="grid"
        aria-label="Result"
        aria-rowcount={next ? -1 : offset + rows.length + 1}
        aria-activedescendant={activeShown ? `${id}-active` : undefined}
        tabIndex={0}
        onKeyDown={onKeyDown}
        className="min-h-0 flex-1 scroll-pl-16 overflow-auto font-mono text-xs"
      >
        <div role="rowgroup" className="relative w-max min-w-full" style={{ height: list.getTotalSize() }}>
          <div role="row" aria-rowindex={1} className="sticky top-0 z-10 flex h-7 border-b bg-sunken font-semibold">
            <div role="columnheader" className={gutterClass} style={gutter}>
              #
            </div>
            {columns.map((name, at) => (
              <div
                // biome-ignore lint/suspicious/noArrayIndexKey: names may repeat
                key={at}
                id={`${id}-${at}`}
                role="columnheader"
                title={name}
                className={cx(cellClass, types[at] === 'number' && 'text-right')}
                style={widths[at]}
              >
                {name}
              </div>
            ))}
          </div>
          {shown.map(({ index, start }) => (
            <div
              key={index}
              role="row"
              aria-rowindex={offset + index + 2}
              className="absolute inset-x-0 flex h-7 border-b hover:bg-sunken"
              style={{ top: start }}
            >
              <div role="rowheader" className={gutterClass} style={gutter}>
                {offset + index + 1}
              </div>
              {rows[index]?.map((cell, at) => {
                const isActive = active?.row === index && active.column === at;
                return (
                  <div
                    // biome-ignore lint/suspicious/noArrayIndexKey: a cell is its place
                    key={at}
                    id={isActive ? `${id}-active` : undefined}
                    role="gridcell"
                    aria-selected={isActive}
                    onClick={() => setActive({ row: index, column: at })}
                    className={cx(
                      cellClass,
                      'aria-selected:inset-ring aria-selected:inset-ring-accent aria-selected:bg-accent-soft',
                      types[at] === 'number' && 'text-right',
                      cell === null && 'text-muted italic',
                    )}
                    style={widths[at]}
                  >
                    {textOf(cell).slice(0, 2 * SHOWN_CHARS)}
                  </div>
                );
              })}
            </div>
          ))}
        </div>
      </div>
      {/* biome-ignore-end lint/a11y: the grid */}
      {active && <Detail column={columns[active.column] ?? ''} cell={rows[active.row]?.[active.column] ?? null} />}
    </>
  );
}
