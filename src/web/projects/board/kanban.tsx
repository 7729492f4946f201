import { CircleAlert } from 'lucide-react';
import { type KeyboardEvent, useCallback, useMemo, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import {
  type Card,
  type Column,
  columnNames,
  columns,
  type Priority,
  type Project,
  priorities,
} from '../../../contract/index.ts';
import { KeyHints, useViewKeys } from '../../changes/keys.tsx';
import { Notice } from '../../changes/parts.tsx';
import { act } from '../../data/api.ts';
import { useBoard } from '../../data/live.ts';
import { confirmDelete, moveCard } from '../actions.tsx';
import type { Cards } from '../live.ts';
import { inStartOrder, isOpen, matcher } from '../order.ts';
import { BoardColumn, type Target } from './column.tsx';
import { QuickAdd } from './quick-add.tsx';

const KEYS = {
  '↑↓←→': 'go to a card',
  'Shift ←→': 'move it',
  'Shift ↑↓': 'priority',
  Enter: 'open it',
  A: 'add',
  F: 'filter',
};

type Lanes = Record<Column, string[]>;

/** The card that an arrow, Home or End leads to. Empty columns are passed over. */
function neighbour(lanes: Lanes, { id, column }: Card, key: string): string | undefined {
  const lane = lanes[column];
  const row = lane.indexOf(id);
  const within = { ArrowUp: row - 1, ArrowDown: row + 1, Home: 0, End: lane.length - 1 }[key];
  if (within !== undefined) return lane[within];
  const filled = columns.filter((other) => lanes[other].length > 0);
  const next = filled[filled.indexOf(column) + (key === 'ArrowLeft' ? -1 : 1)];
  return next && (lanes[next][row] ?? lanes[next].at(-1));
}

export function Kanban({ project, cards, filter }: { project: Project; cards: Cards; filter: string }) {
  const ordered = useMemo(() => inStartOrder(cards), [cards]);
  const lanes = useMemo(() => {
    const all: Lanes = { backlog: [], in_progress: [], review: [], done: [], wont_do: [] };
    for (const { id, column } of ordered.filter(matcher(filter))) all[column].push(id);
    return all;
  }, [ordered, filter]);
  const approvals = useBoard((board) => board.approvals);
  const asks = ({ workerId }: Card) => approvals.some(({ sessionId }) => sessionId === workerId);
  const needsUser = new Set(
    ordered.filter((card) => isOpen(card) && (card.blocked !== null || asks(card))).map(({ column }) => column),
  );
  const [chosen, choose] = useState<Column>(
    () =>
      columns.find((column) => needsUser.has(column)) ??
      columns.find((column) => lanes[column].length > 0) ??
      'backlog',
  );
  const [target, setTarget] = useState<Target>();
  const follow = useCallback(({ id, column }: Card) => setTarget({ id, from: column, focus: true }), []);

  const board = useRef<HTMLDivElement>(null);
  useViewKeys(board, {
    A() {
      flushSync(() => choose('backlog'));
      board.current?.querySelector('input')?.focus();
    },
  });

  const remove = useCallback((card: Card) => {
    const item = board.current?.querySelector(`[data-card="${card.id}"]`)?.closest('li');
    const id = (item?.nextElementSibling ?? item?.previousElementSibling)?.querySelector<HTMLElement>('[data-card]')
      ?.dataset.card;
    confirmDelete(card, () => id && setTarget({ id, focus: true }));
  }, []);

  function rank({ id }: Card, priority: Priority) {
    setTarget({ id, priority, focus: true });
    void act('card.update', { id, priority }).then((done) => done ?? setTarget(undefined));
  }

  function onKeyDown(event: KeyboardEvent) {
    const { key, shiftKey, altKey, ctrlKey, metaKey, repeat } = event;
    const card = cards.get((event.target as HTMLElement).dataset.card ?? '');
    if (!card || altKey || ctrlKey || metaKey || !/^(Arrow|Home|End|Delete)/.test(key)) return;
    event.preventDefault();
    if (key === 'Delete') return remove(card);
    if (shiftKey && (key === 'ArrowUp' || key === 'ArrowDown')) {
      const priority = priorities[priorities.indexOf(card.priority) + (key === 'ArrowUp' ? -1 : 1)];
      if (priority && isOpen(card) && !repeat) rank(card, priority);
      return;
    }
    if (shiftKey) {
      const column = columns[columns.indexOf(card.column) + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0)];
      if (!column || repeat) return;
      moveCard(card, column, () => {
        follow(card);
        choose(column);
      });
      return;
    }
    const next = cards.get(neighbour(lanes, card, key) ?? '');
    if (!next) return;
    choose(next.column);
    setTarget({ id: next.id, focus: true });
  }

  return (
    <>
      {filter.trim() && columns.every((column) => lanes[column].length === 0) && (
        <Notice>No card matches. The filter looks at title, #number, priority, workflow and “blocked”.</Notice>
      )}
      <fieldset aria-label="Column" className="flex @2xl:hidden min-w-0 shrink-0 overflow-x-auto border-b px-1">
        {columns.map((column) => (
          <button
            key={column}
            type="button"
            aria-pressed={column === chosen}
            onClick={() => choose(column)}
            className="flex h-11 flex-1 flex-col items-center justify-center whitespace-nowrap border-transparent border-b-2 px-1.5 font-medium text-muted text-xs aria-pressed:border-accent aria-pressed:text-ink"
          >
            {columnNames[column]}{' '}
            <span className="flex items-center gap-1 font-normal">
              {lanes[column].length.toLocaleString('en')}
              {needsUser.has(column) && (
                <CircleAlert size={12} role="img" aria-label="A card needs you" className="text-warn" />
              )}
            </span>
          </button>
        ))}
      </fieldset>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it hears the keys of the cards in it */}
      <div
        ref={board}
        onKeyDown={onKeyDown}
        className="grid min-h-0 flex-1 @2xl:grid-cols-[minmax(15rem,6fr)_repeat(2,minmax(17rem,6fr))_repeat(2,minmax(12rem,4fr))] grid-cols-1 grid-rows-1 overflow-x-auto bg-canvas"
      >
        {columns.map((column) => (
          <BoardColumn
            key={column}
            column={column}
            ids={lanes[column]}
            project={project}
            cards={cards}
            filter={filter}
            chosen={column === chosen}
            target={target}
            onReached={() => setTarget(undefined)}
            onMove={follow}
            onDelete={remove}
          >
            {column === 'backlog' && (
              <QuickAdd projectId={project.id} onAdded={(id) => setTarget({ id, focus: false })} />
            )}
            {column === 'backlog' && cards.size === 0 && (
              <p className="px-3 py-1 text-muted">
                Type a title and press Enter. A worker starts on it at once, unless you pause the project first.
              </p>
            )}
          </BoardColumn>
        ))}
      </div>
      <KeyHints of={KEYS} aside="Open cards are in the order in which they will start" />
    </>
  );
}
