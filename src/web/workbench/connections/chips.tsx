import { Database, Pencil, Plug, Server } from 'lucide-react';
import { type ConnectionKind, describeAccess, type Session } from '../../../contract/index.ts';
import { showDialog } from '../../changes/dialog-host.tsx';
import { useBoard } from '../../data/live.ts';
import { cx } from '../../ui/classes.ts';
import { MenuItem } from '../../ui/menu.tsx';
import { onDemand } from '../../ui/on-demand.tsx';

const SHOWN = 3;
const GrantsDialog = onDemand(() => import('./grants.tsx'));
const showGrants = (session: Session) => showDialog((close) => <GrantsDialog session={session} onClose={close} />);
const chipClass = 'flex min-w-0 items-center gap-1 rounded border px-1.5 leading-4.5 group-hover:border-line-strong';

export function KindIcon({ kind, size }: { kind: ConnectionKind; size: number }) {
  const Icon = kind === 'ssh' ? Server : Database;
  return <Icon size={size} aria-hidden className="shrink-0 text-muted" />;
}

/** A session's connections. Where there is little room, or with `terse`, only their number. */
export function ConnectionChips({
  session,
  terse,
  className,
}: {
  session: Session;
  terse?: boolean;
  className?: string;
}) {
  const grants = useBoard((board) => board.grants).filter(({ sessionId }) => sessionId === session.id);
  if (grants.length === 0) return null;
  const label = `Connections: ${grants.map((grant) => `${grant.name} (${describeAccess(grant)})`).join(', ')}`;
  return (
    <button
      type="button"
      title={label}
      aria-label={label}
      onClick={() => showGrants(session)}
      className={cx(
        'group relative flex h-6 max-w-[45%] shrink-0 items-center gap-1 rounded text-muted text-xs hover:text-ink',
        className,
      )}
    >
      <span className={cx(chipClass, !terse && '@2xl:hidden')}>
        <Plug size={11} aria-hidden />
        {grants.length}
      </span>
      {!terse && (
        <span className="@2xl:contents hidden">
          {grants.slice(0, SHOWN).map(({ connectionId, name, kind, write }) => (
            <span key={connectionId} className={chipClass}>
              <KindIcon kind={kind} size={11} />
              <span className="truncate">{name}</span>
              {write && <Pencil size={10} aria-hidden className="shrink-0 text-warn" />}
            </span>
          ))}
          {grants.length > SHOWN && `+${grants.length - SHOWN}`}
        </span>
      )}
    </button>
  );
}

/** For the menus of a session's card and panel. */
export function ConnectionsItem({ session }: { session: Session }) {
  return (
    <MenuItem icon={Plug} onClick={() => showGrants(session)}>
      Connections…
    </MenuItem>
  );
}
