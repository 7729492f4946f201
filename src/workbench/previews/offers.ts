import type { PreviewOffer } from '../../contract/index.ts';
import { reportFault, type Store, systemClock } from '../../store/index.ts';
import { watchForAddresses } from './address.ts';

/** The latest that are kept of each terminal or task. */
const PER_SOURCE = 4;
const TELL_MS = 100;
/** A server gets this long to stop after a key. */
const STOP_MS = 1000;

export type Offers = ReturnType<typeof createOffers>;

/** The local addresses that running terminals and tasks have printed, one for each port. */
export function createOffers(
  store: Store,
  isHub: (folderId: string, url: URL) => boolean,
  isSilent: (folderId: string, url: URL) => Promise<boolean>,
) {
  const bySource = new Map<string, Map<string, PreviewOffer>>();
  const doubts = new Map<string, () => void>();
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
        if (!bySource.has(sourceId) || isHub(folderId, url)) return;
        const known = byPort.get(url.port);
        // A new object, so that a doubt about the server before does not withdraw it.
        byPort.set(url.port, { folderId, sourceId, address: known?.address ?? url.href });
        if (known) return;
        for (const port of [...byPort.keys()].slice(0, -PER_SOURCE)) byPort.delete(port);
        changed();
      });
    },
    /** A key may have stopped a server in a terminal that goes on. Once the typing rests, what is silent is withdrawn. */
    doubt(sourceId: string): void {
      const byPort = bySource.get(sourceId);
      if (!byPort?.size) return;
      const check = async ([port, offer]: [string, PreviewOffer]) => {
        const silent = await isSilent(offer.folderId, new URL(offer.address));
        if (silent && byPort.get(port) === offer && byPort.delete(port) && bySource.has(sourceId)) changed();
      };
      const offered = [...byPort];
      doubts.get(sourceId)?.();
      doubts.set(
        sourceId,
        systemClock.after(STOP_MS, () => Promise.all(offered.map(check)).catch(reportFault)),
      );
    },
    withdraw(sourceId: string): void {
      doubts.get(sourceId)?.();
      doubts.delete(sourceId);
      if (bySource.get(sourceId)?.size) changed();
      bySource.delete(sourceId);
    },
    close: () => cancelTelling?.(),
  };
}
