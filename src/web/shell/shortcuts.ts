import { newAgentOpen, openView } from './navigation.ts';
import { sidebarViews } from './views.tsx';

const TAKES_KEYS = 'input, textarea, select, [contenteditable], [role=dialog], [role=menu], [role=listbox]';
const CHORD_MS = 1500;

/** `n` starts an agent; `g`, then a view's key, goes there. Returns the way to stop listening. */
export function listenForShortcuts(): () => void {
  let chordEnds = 0;
  function actionFor({ key, timeStamp }: KeyboardEvent): (() => unknown) | undefined {
    const target = timeStamp < chordEnds && sidebarViews.find((entry) => entry.key === key);
    chordEnds = key === 'g' ? timeStamp + CHORD_MS : 0;
    if (target) return () => openView(target.view);
    return key === 'n' ? () => newAgentOpen.set(true) : undefined;
  }
  function onKeyDown(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey || event.altKey || (event.target as Element).closest(TAKES_KEYS)) return;
    const action = actionFor(event);
    if (!action) return;
    // The second key of a chord must not also reach a view that has a use for it.
    event.stopPropagation();
    event.preventDefault();
    action();
  }
  addEventListener('keydown', onKeyDown, true);
  return () => removeEventListener('keydown', onKeyDown, true);
}
