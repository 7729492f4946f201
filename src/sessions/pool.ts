import { timingSafeEqual } from 'node:crypto';
import { Refusal } from '../contract/index.ts';
import { sweepPlaceholders } from '../folders/index.ts';
import type { Agent, DriverLease, TokenHolder } from '../providers/index.ts';
import { newSecret, reportFault, systemClock, within } from '../store/index.ts';
import type { Core } from './core.ts';
import { INSTRUCTIONS } from './instructions.ts';
import { createPort } from './port.ts';

const SETTLE_MS = 5000;

interface Live extends TokenHolder {
  providerId: string;
  lease: DriverLease<'open'>;
  /** Its process is on another machine. */
  seated: boolean;
  /** What its process was started with and cannot take anew: its path, trust, and the connections whose files it closes. */
  terms: string;
  /** Its folder, unless that is remote. */
  localRoot: string | null;
  token: string;
  users: number;
  cancelIdle?: () => void;
  /** In a remote folder: resolves once none of its calls is at work on the host. */
  settled?(): Promise<unknown>;
}

/** The sessions that have a process. Beyond a provider's budget the least recently used idle one is parked. */
export class Pool {
  /** In order of last use. */
  private readonly live = new Map<string, Live>();
  private readonly closing = new Map<string, Promise<void>>();

  constructor(private readonly core: Core) {}

  has(sessionId: string): boolean {
    return this.live.has(sessionId);
  }

  holderOf(token: string): TokenHolder | undefined {
    const given = Buffer.from(token);
    return [...this.live.values()].find(
      ({ token: own }) => given.length === own.length && timingSafeEqual(given, Buffer.from(own)),
    );
  }

  /** Runs `work` on the session's agent, which is started or resumed if need be and not parked meanwhile. */
  async use<T>(sessionId: string, work: (agent: Agent) => Promise<T>): Promise<T> {
    const entry = this.acquire(sessionId);
    try {
      const agent = await entry.agent.catch((error: unknown) => {
        // The next use tries again.
        if (this.live.get(sessionId) === entry) void this.park(sessionId);
        throw error;
      });
      return await work(agent);
    } finally {
      entry.users--;
      if (this.live.get(sessionId) === entry) {
        this.live.delete(sessionId);
        this.live.set(sessionId, entry);
        this.parkWhenIdle(sessionId, entry);
        this.trim(entry.providerId);
      }
    }
  }

  /** Ends the session's processes. */
  park(sessionId: string): Promise<void> {
    const entry = this.live.get(sessionId);
    if (entry) {
      this.live.delete(sessionId);
      entry.cancelIdle?.();
      const closed: Promise<void> = entry.agent
        .then(
          (agent) => Promise.all([agent.close(), entry.settled && within(systemClock, SETTLE_MS, entry.settled())]),
          () => {},
        )
        .then(() => (entry.localRoot ? sweepPlaceholders(entry.localRoot) : undefined))
        .catch(reportFault)
        .finally(() => {
          entry.lease.release();
          if (this.closing.get(sessionId) === closed) this.closing.delete(sessionId);
        });
      this.closing.set(sessionId, closed);
      this.core.records.touch(sessionId);
    }
    return this.closing.get(sessionId) ?? Promise.resolve();
  }

  /** Applies changed budgets and idle times to the processes that are open. */
  review(): void {
    for (const [sessionId, entry] of this.live) this.parkWhenIdle(sessionId, entry);
    for (const { id } of this.core.providers.list()) this.trim(id);
  }

  async close(): Promise<void> {
    await Promise.all([...this.live.keys(), ...this.closing.keys()].map((sessionId) => this.park(sessionId)));
  }

  private acquire(sessionId: string): Live {
    const { records, folders, providers, connections } = this.core;
    const { folderId, providerId, kind, pool } = records.row(sessionId);
    const folder = folders.get(folderId);
    const trusted = folder.trust === 'trusted';
    const terms = JSON.stringify([folder.path, trusted, connections.revision()]);
    const current = this.live.get(sessionId);
    if (current && (current.users > 0 || (current.terms === terms && !current.lease.outdated()))) {
      current.cancelIdle?.();
      current.users++;
      return current;
    }

    const seat = this.core.runner.turnOf(sessionId)?.seat;
    if (pool && !seat) throw new Refusal('conflict', `It has no machine of the pool ${pool} just now.`);
    const lease = (seat ?? providers).lease(providerId);
    const token = newSecret();
    const port = createPort(this.core, sessionId, () => this.live.get(sessionId) === entry);
    // A conversation can be held by only one process at a time.
    const agent = Promise.all([lease.driver, this.park(sessionId)]).then(async ([driver]) => {
      entry.tools = await this.core.tools.list(kind);
      const remote = folder.connectionId
        ? await (await import('./remote/index.ts')).openRemote(this.core, sessionId, folder, port)
        : undefined;
      if (remote)
        Object.assign(entry, { port: remote.port, tools: [...remote.tools, ...entry.tools], settled: remote.settled });
      const closed = remote || seat ? [] : await folders.closedTo(folder.path);
      const { nativeId, adopted } = records.row(sessionId);
      const hub = { mcpUrl: this.core.mcpUrl(), token };
      return driver.open(
        {
          sessionId,
          nativeId,
          adopted,
          cwd: seat?.root ?? folder.path,
          trusted,
          instructions: INSTRUCTIONS,
          closed,
          ...remote?.workplace,
          tools: entry.tools,
          hub,
        },
        entry.port,
      );
    });
    const localRoot = folder.connectionId ? null : folder.path;
    const entry: Live = {
      localRoot,
      providerId,
      lease,
      seated: !!seat,
      agent,
      port,
      tools: [],
      terms,
      token,
      users: 1,
    };
    this.live.set(sessionId, entry);
    this.trim(providerId);
    return entry;
  }

  private parkWhenIdle(sessionId: string, entry: Live): void {
    entry.cancelIdle?.();
    if (entry.users > 0) return;
    const idleMs = this.core.settings().idleMinutes * 60_000;
    entry.cancelIdle = this.core.clock.after(idleMs, () => void this.park(sessionId));
  }

  private trim(providerId: string): void {
    const own = [...this.live].filter(([, entry]) => entry.providerId === providerId && !entry.seated);
    const excess = Math.max(0, own.length - this.core.providers.get(providerId).concurrency);
    const idle = own.filter(([, entry]) => entry.users === 0);
    for (const [sessionId] of idle.slice(0, excess)) void this.park(sessionId);
  }
}
