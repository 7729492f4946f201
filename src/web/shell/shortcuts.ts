import { latestUndo } from '../ui/toast.tsx';
import { newAgentOpen, openView, overlay } from './navigation.ts';
import { sidebarViews } from './views.tsx';

const TAKES_KEYS =
  'input:not([type=radio], [type=checkbox]), textarea, select, [contenteditable], [role=dialog], [role=menu], [role=listbox]';
const CHORD_MS = 1500;

export const MODIFIER = /Mac|iP/.test(navigator.userAgent) ? '⌘' : 'Ctrl';

const SINGLE_KEYS: Record<string, () => void> = {
  n: () => newAgentOpen.set(true),
  '/': () => overlay.set('palette'),
  '?': () => overlay.set('keys'),
};

/** It works in a field too. A terminal keeps Ctrl+K for its shell. */
function togglesPalette({ key, ctrlKey, metaKey, altKey, shiftKey, target }: KeyboardEvent): boolean {
  const held = MODIFIER === '⌘' ? metaKey : ctrlKey && !(target as Element).closest('.xterm');
  return held && key.toLowerCase() === 'k' && !altKey && !shiftKey;
}

/** Another dialog would go on covering whatever the palette opens. */
function togglePalette(): void {
  if (overlay.get() === 'palette') overlay.set(undefined);
  else if (overlay.get() || !document.querySelector('[role=dialog][data-open]')) overlay.set('palette');
}

/** `g`, then a view's key, goes there. Returns the way to stop listening. */
export function listenForShortcuts(preloadPalette: () => void): () => void {
  let chordEnds = 0;
  function actionFor(event: KeyboardEvent): (() => unknown) | undefined {
    if (togglesPalette(event)) return togglePalette;
    if (event.altKey || (event.target as Element).closest(TAKES_KEYS)) return undefined;
    if (event.ctrlKey || event.metaKey)
      return event.key === 'z' && !event.shiftKey && !event.repeat ? latestUndo() : undefined;
    const { key, timeStamp } = event;
    const target = timeStamp < chordEnds && sidebarViews.find((entry) => entry.key === key);
    chordEnds = key === 'g' ? timeStamp + CHORD_MS : 0;
    if (target) return () => openView(target.view);
    return SINGLE_KEYS[key];
  }
  function onKeyDown(event: KeyboardEvent) {
    // So that it is there for the first letter that is typed into it.
    if (event.key === 'Control' || event.key === 'Meta') preloadPalette();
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
