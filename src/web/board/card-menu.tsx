import { Archive, ArrowDown, ArrowUp, ArrowUpToLine, Columns2, Crosshair, Pencil } from 'lucide-react';
import type { Session } from '../../contract/index.ts';
import { showDialog } from '../changes/dialog-host.tsx';
import { SessionDialog, setArchived } from '../sessions/actions.tsx';
import { useIsPhone } from '../shell/appearance.ts';
import { openView } from '../shell/navigation.ts';
import { TeamItems } from '../team/dialogs.tsx';
import { useScene } from '../team/hooks.ts';
import { focusedAgent } from '../team/signals.ts';
import { MenuItem, MenuSeparator } from '../ui/menu.tsx';
import { ConnectionsItem } from '../workbench/connections/chips.tsx';
import type { Move } from './order.ts';

export default function CardMenu({ session, onMove }: { session: Session; onMove: Move }) {
  const { id } = session;
  const linked = useScene(({ linksOf }) => linksOf.has(id));
  const isPhone = useIsPhone();
  return (
    <>
      {!isPhone && (
        <MenuItem icon={Columns2} onClick={() => openView({ name: 'chat', id }, 'right')}>
          Open beside the board
        </MenuItem>
      )}
      <MenuItem
        icon={Pencil}
        onClick={() => showDialog((close) => <SessionDialog about="rename" session={session} onClose={close} />)}
      >
        Rename…
      </MenuItem>
      <MenuSeparator />
      <ConnectionsItem session={session} />
      <TeamItems session={session} />
      {linked && (
        <MenuItem icon={Crosshair} onClick={() => focusedAgent.set(id)}>
          Focus on its links
        </MenuItem>
      )}
      <MenuSeparator />
      <MenuItem icon={ArrowUpToLine} onClick={() => onMove(id, -Infinity)}>
        Move to top
      </MenuItem>
      <MenuItem icon={ArrowUp} onClick={() => onMove(id, -1)}>
        Move up <span className="ml-auto pl-4 text-muted text-xs pointer-coarse:hidden">Alt ↑</span>
      </MenuItem>
      <MenuItem icon={ArrowDown} onClick={() => onMove(id, 1)}>
        Move down <span className="ml-auto pl-4 text-muted text-xs pointer-coarse:hidden">Alt ↓</span>
      </MenuItem>
      <MenuSeparator />
      <MenuItem icon={Archive} onClick={() => setArchived(session, true)}>
        {session.turn ? 'Stop and archive' : 'Archive'}
      </MenuItem>
    </>
  );
}
