import { liveClient } from '../data/live.ts';
import { activeView } from '../shell/history.ts';
import { openView } from '../shell/navigation.ts';
import { home, pathOf, viewAt } from '../shell/views.tsx';

/** A window that is left open on an empty desk is not being looked at. */
const AWAY_MS = 120_000;

/** Tells the hub which view the user is looking at, and opens the view of a notification that they click. */
export function watchAttention(): () => void {
  const client = liveClient();
  const listening = new AbortController();
  const { signal } = listening;
  let away: ReturnType<typeof setTimeout> | undefined;

  function report(): void {
    client.look(document.hasFocus() && !document.hidden ? pathOf(activeView.get()) : null);
    clearTimeout(away);
    away = setTimeout(() => client.look(null), AWAY_MS);
  }

  for (const type of ['focus', 'blur', 'visibilitychange', 'pointermove', 'pointerdown', 'keydown', 'wheel']) {
    addEventListener(type, report, { signal, passive: true, capture: true });
  }
  navigator.serviceWorker?.addEventListener('message', ({ data }) => openView(viewAt(String(data)) ?? home), {
    signal,
  });
  navigator.serviceWorker?.startMessages();
  const unsubscribe = activeView.subscribe(report);
  report();
  return () => {
    listening.abort();
    unsubscribe();
    clearTimeout(away);
  };
}
