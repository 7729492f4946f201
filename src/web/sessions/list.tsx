import { useVirtualizer } from '@tanstack/react-virtual';
import { type KeyboardEvent, type ReactNode, useRef } from 'react';
import type { Session } from '../../contract/index.ts';
import { useHeldOrder, usePointerOver } from '../ui/hold.ts';

const ROW_PX = 37;

function moveFocus(event: KeyboardEvent<HTMLElement>) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const links = [...event.currentTarget.querySelectorAll('a')];
  const at = links.indexOf(event.target as HTMLAnchorElement);
  if (!step || at < 0) return;
  event.preventDefault();
  links[at + step]?.focus();
}

/** Latest activity first, except that rows keep their places while the mouse is over them. */
export function SessionList({ sessions, row }: { sessions: Session[]; row(session: Session): ReactNode }) {
  const scroller = useRef<HTMLDivElement>(null);
  const byId = new Map(sessions.map((session) => [session.id, session]));
  const latestFirst = sessions.toSorted((a, b) => b.activityAt - a.activityAt).map(({ id }) => id);
  const ids = useHeldOrder(latestFirst, usePointerOver(scroller));
  const virtualizer = useVirtualizer({
    count: ids.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    overscan: 8,
  });
  return (
    <div ref={scroller} className="min-h-0 flex-1 overflow-y-auto">
      <ul
        aria-label="Sessions"
        className="relative"
        style={{ height: virtualizer.getTotalSize() }}
        onKeyDown={moveFocus}
      >
        {virtualizer.getVirtualItems().map(({ index, start }) => {
          const session = byId.get(ids[index] ?? '') as Session;
          return (
            <li
              key={session.id}
              ref={virtualizer.measureElement}
              data-index={index}
              aria-posinset={index + 1}
              aria-setsize={ids.length}
              className="absolute inset-x-0"
              style={{ top: start }}
            >
              {row(session)}
            </li>
          );
        })}
      </ul>
    </div>
  );
}
