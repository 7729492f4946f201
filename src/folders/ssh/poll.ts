import { setTimeout as sleep } from 'node:timers/promises';
import type { FileFacts } from '../host.ts';

const EVERY_MS = 2000;
const LOOKS = 30;

/**
 * Stands in for a watch, which SFTP lacks, and reports once. It also reports when it cannot look and after a minute, so
 * that a watch which nobody renews neither keeps a link up nor dials a host that is down.
 */
export function pollDirectory(list: () => Promise<(FileFacts & { name: string })[]>, onChange: () => void): () => void {
  const stop = new AbortController();
  const { signal } = stop;
  async function untilChanged(): Promise<void> {
    let first: string | undefined;
    for (let looks = 0; looks < LOOKS; looks++) {
      const entries = await list();
      const stamp = entries.map(({ name, mtimeMs, size }) => `${name} ${mtimeMs} ${size}`).join('/');
      first ??= stamp;
      if (stamp !== first) return;
      // Times are in seconds, so a second change this soon might not show.
      const young = entries.some(({ mtimeMs }) => Math.abs(mtimeMs - Date.now()) < EVERY_MS);
      await sleep(EVERY_MS, undefined, { signal, ref: false });
      if (young) return;
    }
  }
  void untilChanged()
    .catch(() => sleep(EVERY_MS, undefined, { ref: false }))
    .then(() => signal.aborted || onChange());
  return () => stop.abort();
}
