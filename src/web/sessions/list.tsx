import { useVirtualizer } from '@tanstack/react-virtual';
import { type KeyboardEvent, type ReactNode, useRef, useState } from 'react';
import type { Session } from '../../contract/index.ts';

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
  const [held, setHeld] = useState<Map<string, number>>();
  const rank = ({ id, activityAt }: Session) => (held ? (held.get(id) ?? 0) : activityAt);
  const sorted = sessions.toSorted((a, b) => rank(b) - rank(a) || b.createdAt - a.createdAt);
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: sorted.length,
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
        onPointerEnter={() => setHeld(new Map(sessions.map(({ id, activityAt }) => [id, activityAt])))}
        onPointerLeave={() => setHeld(undefined)}
      >
        {virtualizer.getVirtualItems().map(({ index, start }) => {
          const session = sorted[index] as Session;
          return (
            <li
              key={session.id}
              ref={virtualizer.measureElement}
              data-index={index}
              aria-posinset={index + 1}
              aria-setsize={sorted.length}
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
