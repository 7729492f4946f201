import type { IDockviewHeaderActionsProps } from 'dockview-react';
import { Columns2, Combine, Ellipsis, ListX, PanelsTopLeft, Rows2, X } from 'lucide-react';
import { useState } from 'react';
import { IconButton } from '../../ui/button.tsx';
import { Menu, MenuItem, MenuSeparator } from '../../ui/menu.tsx';
import { onDemand } from '../../ui/on-demand.tsx';
import { splitOff } from './arrange.ts';

const Layouts = onDemand(() => import('./layouts.tsx'));

/** What dragging a tab does, for the keyboard. Rendered as the menu opens, so it reads the dock as it then is. */
function Items({ group, containerApi: dock }: IDockviewHeaderActionsProps) {
  const panel = group.activePanel;
  if (!panel) return null;
  const others = group.panels.filter((other) => other !== panel);
  const next = dock.groups[(dock.groups.indexOf(group) + 1) % dock.groups.length];
  return (
    <>
      <MenuItem icon={Columns2} disabled={!others.length} onClick={() => splitOff(panel, 'right')}>
        Split right
      </MenuItem>
      <MenuItem icon={Rows2} disabled={!others.length} onClick={() => splitOff(panel, 'below')}>
        Split down
      </MenuItem>
      <MenuItem icon={Combine} disabled={next === group} onClick={() => panel.api.moveTo({ group: next })}>
        Move to next split
      </MenuItem>
      <MenuSeparator />
      <MenuItem icon={X} onClick={() => panel.api.close()}>
        Close tab
      </MenuItem>
      <MenuItem icon={ListX} disabled={!others.length} onClick={() => others.map((other) => other.api.close())}>
        Close other tabs
      </MenuItem>
    </>
  );
}

export function GroupMenu(props: IDockviewHeaderActionsProps) {
  const [layoutsOpen, setLayoutsOpen] = useState(false);
  return (
    <div className="flex h-full items-center px-1">
      <Menu trigger={<IconButton icon={Ellipsis} label="Tabs and layouts" />}>
        <Items {...props} />
        <MenuSeparator />
        <MenuItem icon={PanelsTopLeft} onClick={() => setLayoutsOpen(true)}>
          Layouts…
        </MenuItem>
      </Menu>
      {layoutsOpen && <Layouts dock={props.containerApi} onClose={() => setLayoutsOpen(false)} />}
    </div>
  );
}
