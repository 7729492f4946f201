import { type ReactNode, type Ref, useImperativeHandle } from 'react';
import type { Session } from '../../contract/index.ts';
import { useRows } from '../changes/rows.ts';
import { useHeldOrder, usePointerOver } from '../ui/hold.ts';

const ROW_PX = 37;

export interface ListHandle {
  focusFirst(): HTMLElement | undefined;
}

interface Props {
  ref: Ref<ListHandle>;
  sessions: Session[];
  /** Tab stops only in the row that is the entry. The arrows reach the others. */
  row(session: Session, isEntry: boolean): ReactNode;
}

/** Latest activity first, except that rows keep their places while the mouse is over them. */
export function SessionList({ ref, sessions, row }: Props) {
  const rows = useRows(sessions.length, ROW_PX);
  const byId = new Map(sessions.map((session) => [session.id, session]));
  const latestFirst = sessions.toSorted((a, b) => b.activityAt - a.activityAt).map(({ id }) => id);
  const ids = useHeldOrder(latestFirst, usePointerOver(rows.scroller));
  useImperativeHandle(ref, () => ({ focusFirst: () => rows.focusRow(0) }));
  return (
    <div ref={rows.scroller} className="min-h-0 flex-1 overflow-y-auto">
      <ul aria-label="Sessions" data-roving style={rows.canvas} onKeyDown={rows.onKeyDown}>
        {rows.shown.map((item) => {
          const session = byId.get(ids[item.index] ?? '') as Session;
          return (
            <li key={session.id} aria-posinset={item.index + 1} aria-setsize={ids.length} {...rows.place(item)}>
              {row(session, item.index === rows.entry)}
            </li>
          );
        })}
      </ul>
    </div>
  );
}
