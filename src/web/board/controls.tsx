import { Ellipsis, EyeOff, Maximize2, Square } from 'lucide-react';
import type { Session } from '../../contract/index.ts';
import { act } from '../data/api.ts';
import { openView } from '../shell/navigation.ts';
import { useScene } from '../team/hooks.ts';
import { hasWorkBelow } from '../team/scene.ts';
import { IconButton } from '../ui/button.tsx';
import { Menu } from '../ui/menu.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import type { Move } from './order.ts';
import { stow } from './state.ts';
import { isAtRest } from './status.ts';

const CardMenu = onDemand(() => import('./card-menu.tsx'));

export function Controls({ session, onMove }: { session: Session; onMove: Move }) {
  const { id } = session;
  const workBelow = useScene((scene) => hasWorkBelow(scene, id));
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
      <Menu preload={CardMenu.preload} trigger={<IconButton icon={Ellipsis} label="More" />}>
        <CardMenu session={session} onMove={onMove} />
      </Menu>
    </div>
  );
}
