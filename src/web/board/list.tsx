import { defaultRangeExtractor, useVirtualizer } from '@tanstack/react-virtual';
import {
  type DragEvent,
  type KeyboardEvent,
  useCallback,
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from 'react';
import type { Session } from '../../contract/index.ts';
import { useStore } from '../data/store.ts';
import { isTextField } from '../inbox/keys.tsx';
import { useIsPhone } from '../shell/appearance.ts';
import { openView } from '../shell/navigation.ts';
import { useScene } from '../team/hooks.ts';
import { Gutter } from '../team/list/index.ts';
import { soughtCard } from '../team/signals.ts';
import { cx } from '../ui/classes.ts';
import { useHeldOrder, usePointerOver } from '../ui/hold.ts';
import { AgentCard, cardHeight } from './card.tsx';
import { moveCard, orderCards } from './order.ts';
import { arrange, compactCards, expandedCards, stow } from './state.ts';

const STEPS: Record<string, number> = { ArrowUp: -1, ArrowDown: 1, Home: -Infinity, End: Infinity };

const OVERSCAN = 3;
const GUTTER_PX = { wide: 56, phone: 32 };

/** A panel that is hidden leaves the page, and the browser forgets how far it was scrolled. */
let scrolledTo = 0;

export function CardList({ cards }: { cards: Session[] }) {
  const scroller = useRef<HTMLDivElement>(null);
  const compact = useStore(compactCards);
  const expanded = useStore(expandedCards);
  const pointerOver = usePointerOver(scroller);
  const [typing, setTyping] = useState(false);
  const [focusedId, setFocusedId] = useState<string>();
  const [drag, setDrag] = useState<{ id: string; over: number }>();

  const { byId, wanted, byHand } = useMemo(() => {
    const ordered = orderCards(cards);
    return {
      byId: new Map(cards.map((card) => [card.id, card])),
      wanted: ordered.map(({ id }) => id),
      byHand: ordered.flatMap(({ id, boardRank }) => (boardRank === null ? [] : id)).join(),
    };
  }, [cards]);
  // A field that is removed while it has the focus reports no blur.
  const stillTyping = typing && document.activeElement !== document.body;
  const ids = useHeldOrder(wanted, pointerOver || stillTyping || !!drag, byHand);

  useLayoutEffect(() => {
    scroller.current?.scrollTo({ top: scrolledTo });
  }, []);

  const virtualizer = useVirtualizer({
    count: ids.length,
    overscan: OVERSCAN,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => cardHeight(compact, expanded.includes(ids[index] ?? '')),
    // Sizes are worked out again only when this function changes.
    // biome-ignore lint/correctness/useExhaustiveDependencies: the sizes depend on them
    getItemKey: useCallback((index: number) => ids[index] ?? index, [ids, compact, expanded]),
    // A card that is open, focused or dragged stays mounted out of view, and so keeps its state.
    rangeExtractor: useCallback(
      (range: Parameters<typeof defaultRangeExtractor>[0]) => {
        const kept = [...expanded, focusedId, drag?.id]
          .map((id) => ids.indexOf(id ?? ''))
          .filter((index) => index >= 0);
        return [...new Set([...defaultRangeExtractor(range), ...kept])].sort((a, b) => a - b);
      },
      [ids, expanded, focusedId, drag?.id],
    ),
  });

  const shownIds = useRef(ids);
  /** The card that the keyboard is taking along, or going to. */
  const following = useRef<{ id: string; index: number }>(undefined);
  useLayoutEffect(() => {
    shownIds.current = ids;
    const goal = following.current;
    if (!goal || ids[goal.index] !== goal.id) return;
    following.current = undefined;
    const toggle = scroller.current?.querySelector<HTMLElement>(`[data-index="${goal.index}"] [data-toggle]`);
    toggle?.focus({ preventScroll: true });
    toggle?.parentElement?.closest('[draggable]')?.scrollIntoView({ block: 'nearest' });
  });

  const onMove = useCallback((id: string, by: number) => {
    const moved = moveCard(shownIds.current, id, shownIds.current.indexOf(id) + by);
    following.current = { id, index: moved.indexOf(id) };
    void arrange(moved);
  }, []);

  const [, redraw] = useState<object>();
  const show = useEffectEvent((id: string) => {
    const index = ids.indexOf(id);
    if (index < 0) return;
    following.current = { id, index };
    setFocusedId(id);
    // The card may be the one that had the focus last, and must be shown all the same.
    redraw({});
  });
  useEffect(() => soughtCard.subscribe(() => show(soughtCard.get()?.id ?? '')), []);

  function onKeyDown(event: KeyboardEvent, id: string, from: number) {
    const step = STEPS[event.key];
    if (!(event.target as Element).matches('[data-toggle]') || event.ctrlKey || event.metaKey) return;
    if (event.key === 'o') {
      event.preventDefault();
      openView({ name: 'chat', id });
    }
    if (event.key === 'Delete' && !event.repeat) void stow(byId.get(id) as Session);
    if (!step) return;
    event.preventDefault();
    const index = Math.max(0, Math.min(ids.length - 1, from + step));
    if (index === from) return;
    if (event.altKey) return onMove(id, step);
    following.current = { id: ids[index] ?? id, index };
    setFocusedId(ids[index]);
  }

  function onDragStart(event: DragEvent, id: string, over: number) {
    if (!(event.target instanceof Element && event.target.matches('div[draggable]'))) return;
    event.dataTransfer.setData('application/x-crewdeck-card', id);
    event.dataTransfer.effectAllowed = 'move';
    setDrag({ id, over });
  }

  function onDragOver(event: DragEvent, over: number) {
    if (!drag) return;
    event.preventDefault();
    if (drag.over !== over) setDrag({ ...drag, over });
  }

  const rows = virtualizer.getVirtualItems();
  const { range } = virtualizer;
  const linked = useScene(({ links, onBoard }) =>
    links.some(({ kind, from, to }) => onBoard.has(from) && (kind === 'task' || onBoard.has(to))),
  );
  const width = useIsPhone() ? GUTTER_PX.phone : GUTTER_PX.wide;
  const dragFrom = drag ? ids.indexOf(drag.id) : -1;

  return (
    <div
      ref={scroller}
      onScroll={({ currentTarget }) => {
        if (currentTarget.clientHeight > 0) scrolledTo = currentTarget.scrollTop;
      }}
      className="min-h-0 flex-1 overflow-y-auto [overflow-anchor:none] [scrollbar-gutter:stable]"
    >
      <h2 className="sr-only">Agents</h2>
      <div className="relative">
        {linked && range && (
          <Gutter
            {...{ ids, compact, expanded, width }}
            first={range.startIndex - OVERSCAN}
            last={range.endIndex + OVERSCAN}
          />
        )}
        <ul
          aria-label="Agents"
          className="relative"
          style={{ height: virtualizer.getTotalSize(), marginLeft: linked ? width : 0 }}
        >
          {rows.map(({ index, start }) => {
            const session = byId.get(ids[index] ?? '');
            if (!session) return null;
            const { id } = session;
            const open = expanded.includes(id);
            const isTarget = drag?.over === index && index !== dragFrom;
            return (
              <li
                key={id}
                data-index={index}
                aria-posinset={index + 1}
                aria-setsize={ids.length}
                style={{ top: start }}
                className={cx('absolute inset-x-0', drag?.id === id && 'opacity-50')}
                onFocus={({ target }) => {
                  setFocusedId(id);
                  setTyping(isTextField(target));
                }}
                onBlur={() => setTyping(false)}
                onKeyDown={(event) => onKeyDown(event, id, index)}
                onDragStart={(event) => onDragStart(event, id, index)}
                onDragEnter={(event) => onDragOver(event, index)}
                onDragOver={(event) => onDragOver(event, index)}
                onDrop={() => drag && index !== dragFrom && arrange(moveCard(ids, drag.id, index))}
                onDragEnd={() => setDrag(undefined)}
              >
                <AgentCard
                  session={session}
                  compact={compact}
                  expanded={open}
                  inView={open && !!range && index >= range.startIndex && index <= range.endIndex}
                  onMove={onMove}
                />
                {isTarget && (
                  <div className={cx('absolute inset-x-0 h-0.5 bg-accent', index < dragFrom ? 'top-0' : 'bottom-0')} />
                )}
              </li>
            );
          })}
        </ul>
      </div>
    </div>
  );
}
