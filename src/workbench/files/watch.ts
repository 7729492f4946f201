import type { Host } from '../../folders/index.ts';
import { type Store, systemClock } from '../../store/index.ts';

const MAX_WATCHED = 256;
const TELL_MS = 250;
/** A remote watch keeps a script running on its host, so after this long it ends, and clients that still look start it again. */
const REMOTE_MS = 5 * 60_000;

/**
 * Tells clients once that something they have read may have changed, and then watches nothing until they read again.
 * So only what is on a screen is watched, and a hub that nobody looks at does no work.
 */
export function createFileWatch(store: Store) {
  const watched = new Map<string, () => void>();
  let wanted = false;
  let cancelTelling: (() => void) | undefined;
  let cancelExpiry: (() => void) | undefined;

  function stop(): void {
    cancelExpiry?.();
    cancelExpiry = undefined;
    for (const unwatch of watched.values()) unwatch();
    watched.clear();
    wanted = false;
  }

  function changed(): void {
    if (!wanted) return;
    stop();
    cancelTelling ??= systemClock.after(TELL_MS, () => {
      cancelTelling = undefined;
      store.emitLatest('files', () => ({ type: 'list.changed', resource: 'file' }));
    });
  }

  store.listen((_, event) => {
    if (event.type === 'changeset.changed' || (event.type === 'list.changed' && event.resource === 'changes'))
      changed();
  });

  return {
    /** For what depends on ChangeSets alone. */
    changeSets(): void {
      wanted = true;
    },
    directory(folderId: string, host: Host, path: string): void {
      wanted = true;
      const key = `${folderId}:${path}`;
      if (watched.has(key)) return;
      if (host.connectionId) cancelExpiry ??= systemClock.after(REMOTE_MS, changed);
      try {
        watched.set(key, host.watch(path, changed));
      } catch {
        // It has gone, or the system allows no more watches. The read that follows says which matters.
      }
      for (const [oldest, unwatch] of [...watched].slice(0, -MAX_WATCHED)) {
        unwatch();
        watched.delete(oldest);
      }
    },
    close(): void {
      stop();
      cancelTelling?.();
    },
  };
}
