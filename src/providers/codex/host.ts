import { type Allowance, askPackageManagers } from '../../folders/index.ts';
import { systemClock, within } from '../../store/index.ts';
import type { DriverOptions } from '../driver.ts';
import type { Conversation } from './conversation.ts';
import { findSandboxFault } from './sandbox.ts';
import { AppServer } from './server.ts';
import { SERVER_FLAGS } from './thread-config.ts';

/** A server that has not let go of a thread after this long is taken to hang. */
const HANG_MS = 8000;
const START_MS = 30_000;

export interface Lease {
  server: AppServer;
  release(): Promise<void>;
}

/** A provider's one server, which runs only while it is in use, and what is known about this machine. */
export class Host {
  private current: { server: AppServer; users: number } | undefined;
  private killed: Promise<unknown> = Promise.resolve();
  private readonly unloading = new Map<string, Promise<unknown>>();
  private allowed: Promise<Allowance> | undefined;
  private sandboxWorks = false;

  constructor(readonly options: DriverOptions) {}

  /** With `threadId`, it waits until that thread can be opened again. */
  async lease(threadId?: string | null): Promise<Lease> {
    await this.unloading.get(threadId ?? '');
    await this.killed;
    if (!this.current || this.current.server.endReason) {
      const server = new AppServer(this.options, SERVER_FLAGS);
      this.current = { server, users: 0 };
      within(systemClock, START_MS, server.ready).then(
        (ready) => (ready ? undefined : server.kill()),
        () => {},
      );
    }
    const held = this.current;
    held.users++;
    return {
      server: held.server,
      release: async () => {
        if (--held.users > 0) return;
        if (this.current === held) this.current = undefined;
        this.killed = held.server.kill();
        await this.killed;
      },
    };
  }

  async using<T>(work: (server: AppServer) => Promise<T>): Promise<T> {
    const { server, release } = await this.lease();
    return server.ready.then(() => work(server)).finally(release);
  }

  /** Lets go of a thread once it is open, and kills the server if that hangs. */
  unload(threadId: string, opening: Promise<Conversation>): Promise<void> {
    const unloaded: Promise<void> = opening
      .then(async (talk) => {
        const done = talk.unload().then(() => true);
        if (!(await within(systemClock, HANG_MS, done))) await Promise.all([talk.server.kill(), talk.server.ended]);
      })
      // It never opened.
      .catch(() => {})
      .finally(() => this.unloading.get(threadId) === unloaded && this.unloading.delete(threadId));
    this.unloading.set(threadId, unloaded);
    return unloaded;
  }

  allowance(): Promise<Allowance> {
    this.allowed ??= askPackageManagers(this.options.env);
    return this.allowed;
  }

  /** A missing sandbox is looked for again each time, since the user may have mended it. */
  async hasSandbox(server: AppServer): Promise<boolean> {
    this.sandboxWorks ||= !(await findSandboxFault(server));
    return this.sandboxWorks;
  }
}
