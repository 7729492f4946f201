import { defaultRangeExtractor, measureElement, useVirtualizer } from '@tanstack/react-virtual';
import { type DragEvent, type ReactNode, useCallback, useEffect, useRef, useState } from 'react';
import { type Card, type Column, columnNames, type Priority, type Project } from '../../../contract/index.ts';
import { isTextField } from '../../inbox/keys.tsx';
import { cx } from '../../ui/classes.ts';
import { useHeldOrder, usePointerOver } from '../../ui/hold.ts';
import { moveCard } from '../actions.tsx';
import type { Cards } from '../live.ts';
import { ColumnMark } from '../marks.tsx';
import { CARD_DRAG, Tile } from './tile.tsx';

const TILE_PX = 84;

/** A request to scroll a card into view. */
export interface Target {
  id: string;
  /** It is on its way out of this column, and is shown where it arrives. */
  from?: Column;
  /** It is shown once it has this priority. */
  priority?: Priority;
  focus: boolean;
}

interface Props {
  column: Column;
  ids: string[];
  project: Project;
  cards: Cards;
  filter: string;
  /** In a narrow panel only this one shows. */
  chosen: boolean;
  target: Target | undefined;
  onReached(): void;
  onMove(card: Card): void;
  onDelete(card: Card): void;
  children?: ReactNode;
}

export function BoardColumn({
  column,
  ids: wanted,
  project,
  cards,
  filter,
  chosen,
  target,
  onReached,
  onMove,
  onDelete,
  children,
}: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const [over, setOver] = useState(false);
  const [lastFocused, setLastFocused] = useState<string>();
  const sought = target && cards.get(target.id);
  const arrived =
    sought?.column === column && target?.from !== column && sought.priority === (target?.priority ?? sought.priority);
  const awaited = arrived ? target : undefined;
  const ids = useHeldOrder(wanted, usePointerOver(scroller) && !awaited, filter);
  const list = useVirtualizer({
    count: ids.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => ids[index] as string, [ids]),
    estimateSize: () => TILE_PX,
    // A hidden column measures nothing.
    measureElement: (...row) => measureElement(...row) || TILE_PX,
    overscan: 4,
    // A card stays in the page while it has the focus, or a half-written answer to its worker.
    rangeExtractor: useCallback(
      (range: Parameters<typeof defaultRangeExtractor>[0]) => {
        const kept = [lastFocused, awaited?.id].map((id) => (id ? ids.indexOf(id) : -1)).filter((index) => index >= 0);
        return [...new Set([...defaultRangeExtractor(range), ...kept])].sort((a, b) => a - b);
      },
      [ids, lastFocused, awaited],
    ),
  });
  const shown = list.getVirtualItems();
  const stop = shown.find(({ key }) => key === lastFocused) ?? shown[0];

  useEffect(() => {
    if (!awaited) return;
    const link = scroller.current?.querySelector<HTMLElement>(`[data-card="${awaited.id}"]`);
    if (!link && ids.includes(awaited.id)) return;
    link?.closest('li')?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
    if (awaited.focus && !isTextField(document.activeElement ?? document.body)) link?.focus({ preventScroll: true });
    onReached();
  });

  function onDragOver(event: DragEvent) {
    if (!event.dataTransfer.types.includes(CARD_DRAG)) return;
    event.preventDefault();
    setOver(true);
  }
  function onDrop(event: DragEvent) {
    const card = cards.get(event.dataTransfer.getData(CARD_DRAG));
    setOver(false);
    if (card) moveCard(card, column, () => onMove(card));
  }

  return (
    <section
      aria-label={columnNames[column]}
      onDragOver={onDragOver}
      onDragLeave={({ currentTarget, relatedTarget }) => setOver(currentTarget.contains(relatedTarget as Node))}
      onDrop={onDrop}
      className={cx(
        'flex min-h-0 min-w-0 flex-col @2xl:not-last:border-r',
        over && 'bg-accent-soft',
        !chosen && '@max-2xl:hidden',
      )}
    >
      <h3 className="flex @max-2xl:h-2 h-9 shrink-0 items-center px-3 font-medium">
        <span className="@max-2xl:sr-only flex items-center gap-1.5">
          <ColumnMark column={column} named />
          {columnNames[column]} <span className="font-normal text-muted">{ids.length.toLocaleString('en')}</span>
        </span>
      </h3>
      {children}
      <div ref={scroller} className="min-h-0 flex-1 overflow-y-auto px-2">
        <ul data-roving className="relative" style={{ height: list.getTotalSize() }}>
          {shown.map(({ key, index, start }) => {
            const card = cards.get(key as string) as Card;
            return (
              <li
                key={key}
                ref={list.measureElement}
                data-index={index}
                aria-posinset={index + 1}
                aria-setsize={ids.length}
                onFocus={() => setLastFocused(card.id)}
                className="absolute inset-x-0 pb-1.5"
                style={{ top: start }}
              >
                <Tile
                  card={card}
                  project={project}
                  cards={cards}
                  isStop={key === stop?.key}
                  onMove={onMove}
                  onDelete={onDelete}
                />
              </li>
            );
          })}
        </ul>
      </div>
    </section>
  );
}
