import type { Hold } from '../../contract/index.ts';
import { RETRY_MS, reportFault } from '../../store/index.ts';
import type { Core } from '../core.ts';
import { holdOn } from '../hooks.ts';
import { schedule } from './schedule.ts';

/** Each plan looks at all that wait. With more than this, one plan serves a whole round of the event loop. */
const LONG_QUEUE = 20;

/** Starts turns as `schedule` decides, whenever something that it depends on has changed. */
export class RunQueue {
  private holds = new Map<string, Hold>();
  private open = false;
  private woken = false;
  private cancelTimer: (() => void) | undefined;
  /** Messages up to this position are not delivered. */
  private skipped = 0;

  constructor(private readonly core: Core) {}

  holdOf(sessionId: string): Hold | undefined {
    return this.holds.get(sessionId);
  }

  /** Without `backlog`, what waited before now is left for a hub that stays. */
  start({ backlog }: { backlog: boolean }): void {
    this.open = true;
    if (!backlog) this.skipped = this.core.mailbox.lastPosition();
    this.wake();
  }

  close(): void {
    this.open = false;
    this.cancelTimer?.();
  }

  wake(): void {
    if (this.woken) return;
    this.woken = true;
    const soon = this.holds.size > LONG_QUEUE ? setImmediate : queueMicrotask;
    soon(() => {
      this.woken = false;
      try {
        if (this.open) this.dispatch();
      } catch (error) {
        reportFault(error);
        this.cancelTimer?.();
        this.cancelTimer = this.core.clock.after(RETRY_MS, () => this.wake());
      }
    });
  }

  private dispatch(): void {
    const { store, mailbox, runner, providers, folders, settings, records, clock, hooks } = this.core;
    const heads = mailbox.heads().filter(({ position }) => position > this.skipped);
    const places = new Map([...new Set(heads.map((head) => head.folderId))].map((id) => [id, folders.get(id)]));
    const now = clock.now();
    const waiting = [...heads, ...runner.turns.filter(({ slot }) => slot === 'returning')];
    const plan = schedule({
      running: runner.turns,
      candidates: heads.map((head) => ({
        ...head,
        folderPath: places.get(head.folderId)?.path ?? '',
        connectionId: places.get(head.folderId)?.connectionId ?? null,
        seat: hooks.seats.map((hook) => hook(head.sessionId)).find(Boolean),
        fromUser: head.from.type === 'user',
      })),
      budgets: new Map(providers.list().map(({ id, concurrency }) => [id, concurrency])),
      parallel: settings().parallel,
      // Outside a transaction, each of these reads would take and drop the database's lock.
      barred: store.transaction(() => new Map(waiting.map(({ sessionId }) => [sessionId, holdOn(hooks, sessionId)]))),
      now,
    });

    const before = this.holds;
    this.holds = plan.holds;
    this.cancelTimer?.();
    this.cancelTimer = plan.wakeAt === undefined ? undefined : clock.after(plan.wakeAt - now, () => this.wake());
    for (const sessionId of plan.resume) runner.giveSlot(sessionId);
    for (const candidate of plan.start) runner.start(candidate);
    const changed = [...new Set([...before.keys(), ...plan.holds.keys()])].filter(
      (sessionId) => JSON.stringify(before.get(sessionId)) !== JSON.stringify(plan.holds.get(sessionId)),
    );
    store.transaction(() => {
      for (const sessionId of changed) records.touch(sessionId);
    });
  }
}
