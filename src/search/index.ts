import { type Handlers, hitKinds } from '../contract/index.ts';
import { reportFault, type Store, systemClock } from '../store/index.ts';
import type { createFullText } from './full-text.ts';
import { watchSources } from './watch.ts';

/** Indexing trails the changes by this much, which keeps it off the path of a turn. A search catches up first. */
const TRAIL_MS = 5000;

export function createSearch(store: Store) {
  const closed = new AbortController();
  let fullText: ReturnType<typeof createFullText> | undefined;
  let cancel: (() => void) | undefined;

  async function caughtUp() {
    const { createFullText } = await import('./full-text.ts');
    if (closed.signal.aborted) return undefined;
    fullText ??= createFullText(store, closed.signal);
    // On a full disk, what has been indexed can still be searched.
    await fullText.catchUp().catch(reportFault);
    return closed.signal.aborted ? undefined : fullText;
  }

  watchSources(store.sqlite);
  store.listen(() => {
    cancel ??= systemClock.after(TRAIL_MS, () => {
      cancel = undefined;
      caughtUp().catch(reportFault);
    });
  });

  const handlers = {
    'search.query': async ({ query, kind, limit }) =>
      (await caughtUp())?.find(query, kind ? [kind] : hitKinds, limit) ?? [],
  } satisfies Partial<Handlers>;

  return {
    handlers,
    close(): void {
      closed.abort();
      cancel?.();
    },
  };
}
