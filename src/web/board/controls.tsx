import {
  ArrowDown,
  ArrowUp,
  ArrowUpToLine,
  Columns2,
  Crosshair,
  Ellipsis,
  EyeOff,
  Maximize2,
  Square,
} from 'lucide-react';
import type { Session } from '../../contract/index.ts';
import { act } from '../data/api.ts';
import { openView } from '../shell/navigation.ts';
import { TeamItems } from '../team/dialogs.tsx';
import { useScene } from '../team/hooks.ts';
import { hasWorkBelow } from '../team/scene.ts';
import { focusedAgent } from '../team/signals.ts';
import { IconButton } from '../ui/button.tsx';
import { Menu, MenuItem, MenuSeparator } from '../ui/menu.tsx';
import { ConnectionsItem } from '../workbench/connections/chips.tsx';
import { stow } from './state.ts';
import { isAtRest } from './status.ts';

/** Moves a card by so many places. */
export type Move = (id: string, by: number) => void;

export function Controls({ session, onMove }: { session: Session; onMove: Move }) {
  const { id } = session;
  const workBelow = useScene((scene) => hasWorkBelow(scene, id));
  const linked = useScene(({ linksOf }) => linksOf.has(id));
  return (
    <div className="relative -mr-1.5 flex shrink-0">
      <IconButton
        icon={Square}
        label="Stop"
        className={isAtRest(session) && !workBelow ? 'invisible' : '*:size-3 *:fill-current'}
        onClick={() => act('session.stop', { id })}
      />
      <IconButton icon={Maximize2} label="Open in a panel" onClick={() => openView({ name: 'chat', id })} />
      {/* The second half of a double click would stow the card that moves up. */}
      <IconButton icon={EyeOff} label="Stow" onClick={({ detail }) => detail < 2 && stow(session)} />
      <Menu trigger={<IconButton icon={Ellipsis} label="More" />}>
        <MenuItem icon={Columns2} onClick={() => openView({ name: 'chat', id }, 'right')}>
          Open beside the board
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
          Move up <span className="ml-auto pl-4 text-muted text-xs">Alt ↑</span>
        </MenuItem>
        <MenuItem icon={ArrowDown} onClick={() => onMove(id, 1)}>
          Move down <span className="ml-auto pl-4 text-muted text-xs">Alt ↓</span>
        </MenuItem>
      </Menu>
    </div>
  );
}
