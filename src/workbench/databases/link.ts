import { type Driver, ReadOnlyError } from '../../connections/index.ts';
import { messageOf, type QueryPage, Refusal, type Rows } from '../../contract/index.ts';
import { type Clock, createSerial, newId } from '../../store/index.ts';
import { OpenResult } from './result.ts';

/** An unfinished result holds locks in the database, so it is given less time than the connection. */
const RESULT_IDLE_MS = 60_000;
const LINK_IDLE_MS = 15 * 60_000;
/** What a statement gets to heed a cancel, before its connection is cut. */
const GRACE_MS = 3000;

export interface Bounds {
  seconds: number;
  limit: number;
  signal: AbortSignal;
}

interface Options {
  clock: Clock;
  open(): Promise<Driver>;
  /** How its holder gets to write, for the refusal of a read that tried to. */
  toWrite: string;
  /** It is closed and has nothing left to tell. */
  onDone(): void;
}

type Outcome = Rows & Partial<Pick<QueryPage, 'next' | 'truncated' | 'affected'>>;

export const closedResult = () => new Refusal('not_found', 'This result is closed. Run the statement again.', 'next');

/** On a new connection, what was meant for the transaction would take effect at once. */
export const lostTransaction = () =>
  new Refusal('conflict', 'The connection has closed, which rolled its transaction back. Nothing was run.');

/** One holder's live connection to one database. It connects on first use, and runs calls in order. */
export class Link {
  private driver: Driver | undefined;
  private result: { rows: OpenResult; next: string; seconds: number } | undefined;
  private readonly calls = new Set<AbortController>();
  private readonly serial = createSerial();
  private stopIdling = () => {};

  constructor(private readonly options: Options) {}

  get inTransaction(): boolean {
    return this.driver?.inTransaction ?? false;
  }

  /** False inside a transaction in which the database cannot guard a read. */
  get canRead(): boolean {
    return !this.driver || this.driver.closed || this.driver.canRead;
  }

  /** With `paged`, the rest of the result waits for `next`; without, it is dropped. */
  read(sql: string | ((driver: Driver) => string), bounds: Bounds, paged: boolean): Promise<QueryPage> {
    return this.run(bounds, async (driver, signal) => {
      await this.closeResult();
      if (!driver.canRead) {
        throw new Error(`MySQL cannot run a statement read-only inside an open transaction. ${this.options.toWrite}`);
      }
      const rows = new OpenResult(driver.read(typeof sql === 'string' ? sql : sql(driver)));
      const page = await this.turnPage(rows, bounds, signal);
      if (paged) return page;
      await this.closeResult();
      return { ...page, next: null, truncated: page.next !== null };
    });
  }

  next(token: string, bounds: Omit<Bounds, 'seconds'>): Promise<QueryPage> {
    const current = () => {
      if (this.result?.next === token) return this.result;
      throw closedResult();
    };
    const { seconds } = current();
    return this.run({ ...bounds, seconds }, (_, signal) =>
      this.turnPage(current().rows, { ...bounds, seconds }, signal),
    );
  }

  write(sql: string, bounds: Bounds): Promise<QueryPage> {
    return this.run(bounds, async (driver, signal) => {
      await this.closeResult();
      signal.throwIfAborted();
      return driver.write(sql, bounds.limit);
    });
  }

  cancel(reason: unknown = new Refusal('conflict', 'The statement was cancelled.')): void {
    for (const call of this.calls) call.abort(reason);
  }

  /** Ends what runs, then the connection. The database rolls an open transaction back. */
  close(reason?: unknown): Promise<void> {
    this.cancel(reason);
    return this.serial('', async () => {
      this.disconnect();
      if (this.calls.size === 0) this.options.onDone();
    });
  }

  private disconnect(): void {
    this.stopIdling();
    this.driver?.close();
    this.driver = undefined;
    this.result = undefined;
  }

  private async turnPage(rows: OpenResult, { limit, seconds }: Bounds, signal: AbortSignal) {
    this.result = undefined;
    try {
      const page = await rows.page(limit, signal);
      // A cancelled SLEEP() ends as if it had run its course.
      signal.throwIfAborted();
      const next = rows.done ? null : newId('page');
      if (next) this.result = { rows, next, seconds };
      return { ...page, next };
    } catch (error) {
      await rows.close();
      throw error;
    }
  }

  private async closeResult(): Promise<void> {
    const { result } = this;
    this.result = undefined;
    await result?.rows.close();
  }

  private async connected(): Promise<Driver> {
    if (this.driver?.closed) {
      const { inTransaction } = this.driver;
      this.disconnect();
      if (inTransaction) throw lostTransaction();
    }
    this.driver ??= await this.options.open();
    return this.driver;
  }

  private idle(): void {
    const { clock } = this.options;
    const timers = [
      clock.after(RESULT_IDLE_MS, () => void this.serial('', () => this.closeResult()).catch(() => {})),
      // The link stays where it has yet to tell of the rollback.
      clock.after(LINK_IDLE_MS, () => (this.inTransaction ? this.driver?.close() : void this.close())),
    ];
    this.stopIdling = () => {
      for (const stop of timers) stop();
    };
  }

  private run(bounds: Bounds, work: (driver: Driver, signal: AbortSignal) => Promise<Outcome>): Promise<QueryPage> {
    const call = new AbortController();
    const leave = () => call.abort(new Refusal('conflict', 'The statement was cancelled.'));
    if (bounds.signal.aborted) leave();
    bounds.signal.addEventListener('abort', leave);
    this.calls.add(call);
    return this.serial('', async () => {
      this.stopIdling();
      try {
        call.signal.throwIfAborted();
        const driver = await this.connected();
        return await this.watch(driver, call, bounds.seconds, () => work(driver, call.signal));
      } catch (error) {
        const refusal = this.refusalOf(call.signal.aborted ? call.signal.reason : error);
        // The refusal tells of the loss, but not to a call that was made before it.
        if (this.driver?.closed && this.calls.size === 1) this.disconnect();
        throw refusal;
      } finally {
        bounds.signal.removeEventListener('abort', leave);
        this.calls.delete(call);
        this.idle();
      }
    });
  }

  /** A write that ends well in spite of a cancel has happened, and is reported so. */
  private async watch(driver: Driver, call: AbortController, seconds: number, work: () => Promise<Outcome>) {
    const { clock } = this.options;
    let cancelling: Promise<unknown> | undefined;
    let stopTimer = clock.after(seconds * 1000, () =>
      call.abort(new Refusal('conflict', `The statement was cancelled at its time limit of ${seconds} s.`)),
    );
    const cancel = () => {
      stopTimer();
      cancelling = new Promise((resolve) => {
        stopTimer = clock.after(GRACE_MS, () => resolve(driver.close()));
        driver.cancel().catch(driver.close).then(resolve);
      });
    };
    call.signal.addEventListener('abort', cancel);
    const started = performance.now();
    try {
      call.signal.throwIfAborted();
      const outcome = await work();
      const ms = Math.round(performance.now() - started);
      return { next: null, truncated: false, affected: null, ...outcome, inTransaction: driver.inTransaction, ms };
    } finally {
      call.signal.removeEventListener('abort', cancel);
      // A cancel that is still on its way would hit the next statement.
      await cancelling;
      stopTimer();
    }
  }

  private refusalOf(error: unknown): Refusal {
    const { code, message } =
      error instanceof Refusal ? error : { code: 'invalid' as const, message: messageOf(error) };
    const notes = [
      error instanceof ReadOnlyError && this.options.toWrite,
      this.driver?.closed && 'The connection has closed, with any transaction, temporary table and setting.',
    ].filter(Boolean);
    return new Refusal(code, [notes.length > 0 ? message.replace(/\.?$/, '.') : message, ...notes].join(' '));
  }
}
