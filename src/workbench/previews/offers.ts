import type { PreviewOffer } from '../../contract/index.ts';
import { type Store, systemClock } from '../../store/index.ts';
import { watchForAddresses } from './address.ts';

/** The latest that are kept of each terminal or task. */
const PER_SOURCE = 4;
const TELL_MS = 100;

export type Offers = ReturnType<typeof createOffers>;

/** The local addresses that running terminals and tasks have printed, one for each port. */
export function createOffers(store: Store, isHub: (folderId: string, url: URL) => boolean) {
  const bySource = new Map<string, Map<string, PreviewOffer>>();
  let cancelTelling: (() => void) | undefined;

  function changed(): void {
    cancelTelling ??= systemClock.after(TELL_MS, () => {
      cancelTelling = undefined;
      store.emitLatest('offers', () => ({ type: 'list.changed', resource: 'preview' }));
    });
  }

  return {
    list: (): PreviewOffer[] => [...bySource.values()].flatMap((byPort) => [...byPort.values()]),
    /** Gives the function that takes the source's output. */
    watch(sourceId: string, folderId: string) {
      const byPort = new Map<string, PreviewOffer>();
      bySource.set(sourceId, byPort);
      return watchForAddresses((url) => {
        if (!bySource.has(sourceId) || byPort.has(url.port) || isHub(folderId, url)) return;
        byPort.set(url.port, { folderId, sourceId, address: url.href });
        for (const port of [...byPort.keys()].slice(0, -PER_SOURCE)) byPort.delete(port);
        changed();
      });
    },
    withdraw(sourceId: string): void {
      if (bySource.get(sourceId)?.size) changed();
      bySource.delete(sourceId);
    },
    close: () => cancelTelling?.(),
  };
}
