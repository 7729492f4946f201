import type { DockviewApi, IDockviewPanel } from 'dockview-react';
import type { Layout } from '../../../contract/index.ts';
import { call, queryClient } from '../../data/api.ts';
import { connected } from '../../data/live.ts';
import { activeView, arriveAt } from '../history.ts';
import { type Destination, destination } from '../navigation.ts';
import { home, pathOf, type View, viewAt, views } from '../views.tsx';
import { firstPanel, wasSplit } from './first-panel.tsx';

export const viewOf = (panel: { id: string }): View => viewAt(panel.id) ?? home;

export function splitOff(panel: IDockviewPanel, split: NonNullable<Destination['split']>, group = panel.group): void {
  panel.api.moveTo({ group, position: split === 'below' ? 'bottom' : 'right' });
}

/** A view has one panel at most. */
function show(dock: DockviewApi, { view, split }: Destination): void {
  const id = pathOf(view);
  const panel = dock.getPanel(id);
  const group = dock.activeGroup;
  if (!panel) {
    const position = split && group && { referenceGroup: group, direction: split };
    dock.addPanel({ id, component: 'view', title: views[view.name].title, position });
  } else if (split && panel.group.size > 1) splitOff(panel, split, group);
  else panel.api.setActive();
}

/** False for a layout that cannot be read, which leaves no panel. Panels of unknown views are dropped. */
export function restore(dock: DockviewApi, state: string): boolean {
  try {
    dock.fromJSON(JSON.parse(state), { reuseExistingPanels: true });
  } catch {
    dock.clear();
    return false;
  }
  for (const panel of dock.panels) if (!viewAt(panel.id)) panel.api.close();
  for (const group of dock.groups) if (!group.size) dock.removeGroup(group);
  return true;
}

export function closeGone(dock: DockviewApi, id: string): void {
  dock.getPanel(id)?.api.close();
  arriveAt(dock.activePanel ? viewOf(dock.activePanel) : home, 'replace');
}

/** One save at a time, so that the last one wins. What the hub missed while it was away is sent when it is back. */
function createSaver(dock: DockviewApi) {
  let [latest, sent, busy] = ['', '', false];
  return async function save() {
    if (dock.totalPanels) latest = JSON.stringify(dock.toJSON());
    if (busy) return;
    busy = true;
    while (sent !== latest) {
      const state = latest;
      if ((await call('layout.save', { name: '', state }).catch(() => false)) === false) break;
      sent = state;
    }
    busy = false;
  };
}

/** Ties the dock to the address, to `openView` and to the layout saved in the hub. Returns the way to untie it. */
export function runDock(dock: DockviewApi, layouts: Layout[] | undefined): () => void {
  const saved = layouts?.find(({ name }) => !name)?.state;
  if (saved) restore(dock, saved);
  const first = firstPanel.get();
  for (const place of first ? [{ view: first.view }, ...first.missed] : [{ view: activeView.get() }]) show(dock, place);
  // A saved layout that did not load must not be written over.
  const save = layouts ? createSaver(dock) : async () => {};
  // Dockview tells of a change once it is complete, so the panels that a move passes through stay out of the history.
  const changes = dock.onDidLayoutChange(() => {
    if (!dock.totalPanels) show(dock, { view: home });
    if (dock.activePanel) arriveAt(viewOf(dock.activePanel));
    wasSplit.set(dock.groups.length > 1);
    void save();
  });
  const stops = [
    () => changes.dispose(),
    destination.subscribe(() => show(dock, destination.get() ?? { view: home })),
    connected.subscribe(() => connected.get() && save()),
  ];
  return () => {
    for (const stop of stops) stop();
    // The hub announces no change of the layout in use, and a window that was narrow for a while reads it again.
    queryClient.removeQueries({ queryKey: ['layout.list'] });
  };
}
