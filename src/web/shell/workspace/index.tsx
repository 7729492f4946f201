import { useEffect, useLayoutEffect, useState } from 'react';
import { useStore } from '../../data/store.ts';
import { onDemand } from '../../ui/on-demand.tsx';
import { phone, useIsPhone } from '../appearance.ts';
import { activeView, arriveAt } from '../history.ts';
import { destination } from '../navigation.ts';
import { home, pathOf, type View } from '../views.tsx';
import { BeforeDock, beginFirstPanel, FirstPanelContent, firstPanel, wasSplit } from './first-panel.tsx';
import { Panel, useHeading } from './panel.tsx';

const Dock = onDemand(() => import('./dock.tsx'));
if (!phone.matches && wasSplit.get()) void Dock.preload();

function Alone({ view }: { view: View }) {
  useHeading(view, () => arriveAt(home, 'replace'));
  return <Panel view={view} />;
}

/** One view at a time. It neither reads nor writes the saved layout, which is the desktop's. */
function Single() {
  const view = useStore(activeView);
  return <Alone key={pathOf(view)} view={view} />;
}

function Docked() {
  const [first] = useState(() => (wasSplit.get() ? undefined : beginFirstPanel(activeView.get())));
  const [painted, setPainted] = useState(!first);
  const waiting = useStore(firstPanel, (panel) => panel && !panel.docked);
  useEffect(() => {
    const timer = setTimeout(() => setPainted(true));
    const stop = destination.subscribe(
      () => firstPanel.get()?.docked === false && first?.missed.push(destination.get() ?? { view: home }),
    );
    return () => {
      clearTimeout(timer);
      stop();
      firstPanel.set(undefined);
    };
  }, [first]);
  return (
    <div className="relative h-full">
      {painted && <Dock />}
      {first && waiting && <BeforeDock node={first.node} />}
      <FirstPanelContent />
    </div>
  );
}

export function Workspace() {
  // Also while the dock is still loading.
  useLayoutEffect(() => destination.subscribe(() => arriveAt(destination.get()?.view ?? home)), []);
  return useIsPhone() ? <Single /> : <Docked />;
}
