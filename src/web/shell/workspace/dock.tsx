import 'dockview-react/dist/styles/dockview.css';
import './dock.css';
import {
  type DockviewApi,
  DockviewReact,
  type IDockviewPanelHeaderProps,
  type IDockviewPanelProps,
} from 'dockview-react';
import { X } from 'lucide-react';
import { useCallback, useEffect, useEffectEvent, useLayoutEffect, useState, useSyncExternalStore } from 'react';
import { useOperation } from '../../data/api.ts';
import { useStore } from '../../data/store.ts';
import { pathOf } from '../views.tsx';
import { closeGone, runDock, viewOf } from './arrange.ts';
import { firstPanel, InDock } from './first-panel.tsx';
import { GroupMenu } from './group-menu.tsx';
import { Panel, useHeading } from './panel.tsx';

function Content({ api }: IDockviewPanelProps) {
  const watch = useCallback(
    (listener: () => void) => {
      const watching = api.onDidVisibilityChange(listener);
      return () => watching.dispose();
    },
    [api],
  );
  const visible = useSyncExternalStore(watch, () => api.isVisible);
  const node = useStore(firstPanel, (first) => (first && pathOf(first.view) === api.id ? first.node : undefined));
  return node ? <InDock node={node} visible={visible} /> : <Panel view={viewOf(api)} visible={visible} />;
}

function Tab({ api, containerApi }: IDockviewPanelHeaderProps) {
  const { title, mark, unseen } = useHeading(viewOf(api), () => closeGone(containerApi, api.id));
  useEffect(() => {
    api.setTitle(title);
    // The dock scrolls to a tab before it is drawn, and titles arrive later still: both push the active one out of view.
    api.group.element.querySelector('.dv-active-tab')?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }, [api, title]);
  return (
    <div
      title={title}
      className="flex h-full items-center gap-1.5 pr-1.5 pl-3"
      onAuxClick={(event) => event.button === 1 && api.close()}
    >
      {mark}
      <span className="max-w-40 truncate">{title}</span>
      {/* A tab may hold no control of its own; the keyboard closes it with Delete or from the menu. */}
      <span
        aria-hidden
        title="Close"
        data-unseen={unseen || undefined}
        className="tab-close"
        onPointerDown={(event) => event.preventDefault()}
        onClick={() => api.close()}
      >
        <X size={13} />
      </span>
    </div>
  );
}

const components = { view: Content };
const theme = { name: 'crewdeck', className: 'dockview-theme-crewdeck', dndTabIndicator: 'line' } as const;

export default function Dock() {
  const [dock, setDock] = useState<DockviewApi>();
  const { data: saved, isError } = useOperation('layout.list', {});
  const start = useEffectEvent((ready: DockviewApi) => runDock(ready, saved));
  // The saved layout is read once: from then on this page's own arrangement is the newer one.
  const [known, setKnown] = useState(false);
  if (!known && (saved || isError)) setKnown(true);
  useLayoutEffect(() => (dock && known ? start(dock) : undefined), [dock, known]);
  return (
    <DockviewReact
      theme={theme}
      components={components}
      defaultTabComponent={Tab}
      rightHeaderActionsComponent={GroupMenu}
      disableFloatingGroups
      disableTabsOverflowList
      onReady={({ api }) => setDock(api)}
    />
  );
}
