import { type Clock, RETRY_MS, reportFault } from '../store/index.ts';
import { type Calendar, loadCalendar } from './schedule/index.ts';

/** Node's timers do not count the machine's sleep, so a long wait is taken in steps that each look at the clock. */
const STEP_MS = 30_000;

/** Runs `check` when it is woken, and at the time that `check` gave last. With no such time it sets no timer. */
export class Alarm {
  private open = false;
  private woken = false;
  private cancel: (() => void) | undefined;
  private calendar: Calendar | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly hasWork: () => boolean,
    private readonly check: (calendar: Calendar) => (number | null)[],
  ) {}

  start(): void {
    this.open = true;
    this.wake();
  }

  close(): void {
    this.open = false;
    this.cancel?.();
  }

  wake(): void {
    if (this.woken || !this.open) return;
    this.woken = true;
    queueMicrotask(() =>
      this.ring().catch((error: unknown) => {
        reportFault(error);
        this.woken = false;
        this.waitUntil(this.clock.now() + RETRY_MS);
      }),
    );
  }

  private async ring(): Promise<void> {
    if (!this.calendar && this.open && this.hasWork()) this.calendar = await loadCalendar();
    this.woken = false;
    this.cancel?.();
    const times = this.open && this.calendar ? this.check(this.calendar).filter((time) => time !== null) : [];
    if (times.length > 0) this.waitUntil(Math.min(...times));
  }

  private waitUntil(time: number): void {
    this.cancel?.();
    const left = time - this.clock.now();
    if (left <= 0) this.wake();
    else if (this.open) this.cancel = this.clock.after(Math.min(left, STEP_MS), () => this.waitUntil(time));
  }
}
