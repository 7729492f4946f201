import { useLayoutEffect } from 'react';
import { useStore } from '../../data/store.ts';
import { onDemand } from '../../ui/on-demand.tsx';
import { phone, useIsPhone } from '../appearance.ts';
import { activeView, arriveAt } from '../history.ts';
import { destination } from '../navigation.ts';
import { home, pathOf, type View } from '../views.tsx';
import { Panel, useHeading } from './panel.tsx';

const Dock = onDemand(() => import('./dock.tsx'));
if (!phone.matches) Dock.preload();

function Alone({ view }: { view: View }) {
  useHeading(view, () => arriveAt(home, 'replace'));
  return <Panel view={view} />;
}

/** One view at a time. It neither reads nor writes the saved layout, which is the desktop's. */
function Single() {
  const view = useStore(activeView);
  return <Alone key={pathOf(view)} view={view} />;
}

export function Workspace() {
  // Also while the dock is still loading: it starts from the active view.
  useLayoutEffect(() => destination.subscribe(() => arriveAt(destination.get()?.view ?? home)), []);
  return useIsPhone() ? <Single /> : <Dock />;
}
