import type { Checkout } from '../changes/index.ts';
import type { Disk, Host } from '../folders/index.ts';
import type { DriverLease } from '../providers/index.ts';

/** Where a session's calls are carried out. */
export interface Ground {
  root: string;
  host: Disk & Pick<Host, 'shell'> & { sandbox: Pick<Host['sandbox'], 'around'> };
}

/** A checkout on a machine of a pool, in which a worker and its subagents run. */
export interface Seat extends Ground, Checkout {
  /** The directory there with the copies of a session's attachments. */
  attachmentsOf(sessionId: string): string;
  lease(providerId: string): DriverLease<'open'>;
}
