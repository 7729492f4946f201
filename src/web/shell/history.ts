import { createStore } from '../data/store.ts';
import { openView } from './navigation.ts';
import { home, pathOf, type View, viewAt } from './views.tsx';

const addressed = () => viewAt(location.pathname) ?? home;

/** The view that the user is in, which the address names. */
export const activeView = createStore<View>(addressed());

/** `replace` is for leaving a view that is gone, so that Back does not lead to it. */
export function arriveAt(view: View, how: 'push' | 'replace' = 'push'): void {
  if (pathOf(view) !== location.pathname) history[`${how}State`](null, '', pathOf(view));
  if (pathOf(view) !== pathOf(activeView.get())) activeView.set(view);
}

export function followHistory(): void {
  history.replaceState(null, '', pathOf(addressed()) + location.hash);
  addEventListener('popstate', () => {
    activeView.set(addressed());
    openView(addressed());
  });
}
