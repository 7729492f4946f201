import { GitFork, Users } from 'lucide-react';
import type { Session } from '../../contract/index.ts';
import { showDialog } from '../changes/dialog-host.tsx';
import { openView } from '../shell/navigation.ts';
import { MenuItem } from '../ui/menu.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import type { Link } from './scene.ts';

const Relays = onDemand(() => import('./relays.tsx'));
const Subchat = onDemand(() => import('./subchat.tsx'));
const Membership = onDemand(() => import('./membership.tsx'));

/** Shows what has gone over a link: its messages, or a task's log. */
export function openLink(link: Link): void {
  if (link.kind === 'task') openView({ name: 'task', id: link.to });
  else showDialog((close) => <Relays link={link} onClose={close} />);
}

/** For the menus of a session's card and panel. */
export function TeamItems({ session }: { session: Session }) {
  const mayJoin = session.kind !== 'subagent' && session.kind !== 'worker';
  return (
    <>
      <MenuItem icon={GitFork} onClick={() => showDialog((close) => <Subchat parent={session} onClose={close} />)}>
        Start a subchat…
      </MenuItem>
      {mayJoin && (
        <MenuItem icon={Users} onClick={() => showDialog((close) => <Membership session={session} onClose={close} />)}>
          {session.teamId ? 'Team…' : 'Join a team…'}
        </MenuItem>
      )}
    </>
  );
}
