import { desc } from 'drizzle-orm';
import type { DriverLease } from '../providers/index.ts';
import { reportFault } from '../store/index.ts';
import type { Core } from './core.ts';
import { INSTRUCTIONS } from './instructions.ts';
import { sessions } from './tables.ts';

/** While a client is connected, keeps a process ready for another session like the newest one. */
export class Spare {
  private wanted = false;
  private kept: { key: string; lease: DriverLease } | undefined;

  constructor(private readonly core: Core) {}

  want(wanted: boolean): void {
    this.wanted = wanted;
    this.review();
  }

  review(): void {
    const { store, folders, providers, connections } = this.core;
    const { providerId, folderId } = sessions;
    const newest = this.wanted
      ? store.db.select({ providerId, folderId }).from(sessions).orderBy(desc(sessions.createdAt)).limit(1).get()
      : undefined;
    const folder = newest && folders.get(newest.folderId);
    const key = JSON.stringify([newest, folder?.path, folder?.trust, connections.revision()]);
    if (this.kept?.key === key && !this.kept.lease.outdated()) return;

    const before = this.kept?.lease;
    before?.driver
      .then((driver) => driver.keepSpare?.(null))
      .catch(reportFault)
      .finally(before.release);
    this.kept = undefined;
    // An agent in a remote folder starts with instructions from its host, which no spare has.
    if (!newest || !folder || folder.connectionId) return;
    const lease = providers.lease(newest.providerId);
    this.kept = { key, lease };
    const likely = { cwd: folder.path, trusted: folder.trust === 'trusted', instructions: INSTRUCTIONS };
    Promise.all([lease.driver, folders.closedTo(folder.path), this.core.tools.list('interactive')])
      .then(([driver, closed, tools]) => this.kept?.lease === lease && driver.keepSpare?.({ ...likely, closed, tools }))
      .catch(reportFault);
  }
}
