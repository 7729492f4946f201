import { messageOf, Refusal } from '../contract/index.ts';
import { findAgentSettings, kindAt } from '../folders/index.ts';
import type { TurnInput, TurnOutcome } from '../providers/index.ts';
import { RETRY_MS, reportFault, storageTrouble, systemClock, within } from '../store/index.ts';
import type { Core } from './core.ts';
import { frame } from './framing.ts';
import { holdOn } from './hooks.ts';
import { modeNotes } from './instructions.ts';
import type { MessageRow } from './mailbox.ts';
import type { Candidate } from './queue/schedule.ts';
import { Recorder } from './transcript/recorder.ts';
import type { Turn } from './turn.ts';

/** How long a program gets to end its turn by itself, saving its conversation and reporting its cost. */
const INTERRUPT_MS = 700;
/** How long a stop waits for the turn's ChangeSet, which otherwise closes a little later. */
const RECORD_MS = 500;

interface Running extends Turn {
  abort: AbortController;
  /** What the program says, unless the turn is cut short first. */
  outcome: Promise<TurnOutcome>;
  /** Set once the turn is being cut short. */
  halting?: Promise<void>;
  closingChanges?: Promise<void>;
  /** Requests that wait on a person or a file. */
  waits: number;
  /** Called when the turn has a slot again. */
  onSlot: (() => void)[];
  /** The steering messages under way, in order. */
  steering: Promise<unknown>;
}

/** Runs turns on agents. Only the run queue starts them. */
export class Runner {
  private readonly running = new Map<string, Running>();
  private closed = false;

  constructor(private readonly core: Core) {}

  turnOf(sessionId: string): Turn | undefined {
    return this.running.get(sessionId);
  }

  get turns(): Turn[] {
    return [...this.running.values()];
  }

  start({ messageId, sessionId, providerId, folderPath, connectionId, seat }: Candidate): void {
    const { store, mailbox, turnLog, transcripts, streams } = this.core;
    const message = mailbox.row(messageId);
    const abort = new AbortController();
    let execute!: (outcome: Promise<TurnOutcome>) => void;
    let turn!: Running;
    try {
      store.transaction(() => {
        const { id, startedAt } = turnLog.begin(message);
        const recorder = new Recorder(transcripts, streams, sessionId, id);
        const outcome = new Promise<TurnOutcome>((resolve) => {
          execute = resolve;
        });
        turn = {
          id,
          sessionId,
          providerId,
          folderPath,
          connectionId,
          seat,
          startedAt,
          recorder,
          abort,
          signal: abort.signal,
          outcome,
          phase: 'thinking',
          heardAt: this.core.clock.now(),
          slot: 'held',
          waits: 0,
          onSlot: [],
          steps: new Set(),
          stepsCleared: 0,
          steering: Promise.resolve(),
        };
        this.running.set(sessionId, turn);
      });
    } catch (error) {
      this.running.delete(sessionId);
      throw error;
    }
    execute(this.execute(turn, message));
    turn.outcome
      .then(async (outcome) => {
        await turn.steering;
        if (!turn.halting) await this.closeChanges(turn, outcome);
        if (!turn.halting) this.finish(turn, outcome);
      })
      .catch(reportFault);
  }

  /** Gives up the turn's slot while `waiting` is open, and takes one again before the turn goes on. */
  async away<T>({ sessionId }: Turn, waiting: Promise<T>): Promise<T> {
    const turn = this.running.get(sessionId);
    if (!turn) return waiting;
    turn.waits++;
    turn.slot = 'away';
    this.core.queue.wake();
    try {
      return await waiting;
    } finally {
      if (--turn.waits === 0 && !turn.signal.aborted) {
        turn.slot = 'returning';
        this.core.queue.wake();
        await new Promise<void>((resolve) => turn.onSlot.push(resolve));
      }
    }
  }

  /** Keeps the turn at its step, without a slot, while its session is held. */
  async sitOutHold({ sessionId }: Turn): Promise<void> {
    const { hooks, queue } = this.core;
    const turn = this.running.get(sessionId);
    while (turn && !turn.signal.aborted && holdOn(hooks, sessionId)) {
      if (turn.slot === 'held') turn.slot = 'returning';
      queue.wake();
      await new Promise<void>((resolve) => turn.onSlot.push(resolve));
    }
  }

  giveSlot(sessionId: string): void {
    const turn = this.running.get(sessionId);
    if (!turn) return;
    turn.slot = 'held';
    turn.heardAt = this.core.clock.now();
    for (const resume of turn.onSlot.splice(0)) resume();
  }

  /** Hands a waiting message to the running turn. If there is none, or it ends first, the message keeps its place. */
  steer(messageId: string): void {
    const { store, mailbox, turnLog, queue } = this.core;
    const message = mailbox.waiting(messageId);
    const turn = this.running.get(message.sessionId);
    if (!turn?.agent || turn.signal.aborted) return;
    const { agent } = turn;
    store.afterCommit(() => {
      mailbox.steering.add(messageId);
      turn.steering = turn.steering
        .then(async () => {
          const input = await this.inputOf(message, []);
          if (turn.signal.aborted || !(await agent.steer(input))) return;
          store.transaction(() => turnLog.deliver(message, turn.id, true));
        })
        .catch(reportFault)
        .finally(() => {
          mailbox.steering.delete(messageId);
          queue.wake();
        });
    });
  }

  /** Ends the turn and every process of the session. What waits in the mailbox stays there. */
  async stop(sessionId: string): Promise<void> {
    const { store, mailbox, turnLog, approvals } = this.core;
    // The processes end even if nothing can be stored.
    const halted = this.halt(sessionId, { type: 'stopped' });
    store.transaction(() => {
      turnLog.stopParked(sessionId);
      mailbox.pause(sessionId);
      approvals.withdrawAll(sessionId);
    });
    await Promise.all([halted, ...this.core.hooks.stopping.map((hook) => hook(sessionId))]);
  }

  /** Ends the session's turn and processes, as its machine is gone. While it is held, the turn waits to go on. */
  unseat(
    sessionId: string,
    failure: Pick<Extract<TurnOutcome, { type: 'interrupted' }>, 'cause' | 'message'>,
  ): Promise<void> {
    return this.halt(sessionId, { type: 'interrupted', ...failure });
  }

  async close(): Promise<void> {
    this.closed = true;
    const outcome = { type: 'interrupted', cause: 'hub', message: 'Crewdeck was shut down during this turn.' } as const;
    await Promise.all([...this.running.keys()].map((sessionId) => this.halt(sessionId, outcome)));
  }

  private halt(sessionId: string, outcome: TurnOutcome): Promise<void> {
    const { pool } = this.core;
    const turn = this.running.get(sessionId);
    if (!turn) return pool.park(sessionId);
    turn.halting ??= (async () => {
      turn.agent?.interrupt();
      this.release(turn);
      if (turn.agent) await within(systemClock, INTERRUPT_MS, turn.outcome);
      // An interrupt leaves daemons and other strays behind.
      await pool.park(sessionId);
      await within(systemClock, RECORD_MS, this.closeChanges(turn, outcome));
      this.finish(turn, outcome);
    })();
    return turn.halting;
  }

  private async execute(turn: Running, message: MessageRow): Promise<TurnOutcome> {
    const { records, folders, pool, changes } = this.core;
    const { sessionId, folderPath } = turn;
    try {
      const host = folders.hostOf(folders.get(records.row(sessionId).folderId));
      const trouble = await kindAt(host, folderPath).then(
        (kind) =>
          kind !== 'directory' &&
          `The folder ${folderPath} is gone. Put it back, or give its new path under Settings or with \`crewdeck folder move\`. Then continue.`,
        messageOf,
      );
      if (trouble) return { type: 'failed', failure: { cause: 'folder', message: trouble } };
      turn.signal.throwIfAborted();
      if (turn.signal.aborted) return { type: 'stopped' };
      const { mode, toldMode, folderId, nativeId } = records.row(sessionId);
      if (!nativeId && !pool.has(sessionId) && !turn.connectionId && folders.get(folderId).trust === 'unasked')
        await this.mentionUntrusted(turn);
      const notes = changes.notesFor(sessionId);
      const input = await this.inputOf(message, [
        ...modeNotes(mode, toldMode),
        ...notes.map(({ text }) => text),
        ...this.core.hooks.notes.flatMap((hook) => hook(records.get(sessionId), message)),
      ]);
      turn.signal.throwIfAborted();
      if (mode === 'chat' && mode !== toldMode) records.update(sessionId, { toldMode: mode });
      return await pool.use(sessionId, async (agent) => {
        turn.signal.throwIfAborted();
        turn.agent = agent;
        const outcome = await agent.run(input);
        // A turn that failed may never have reached the model.
        if (outcome.type !== 'completed') return outcome;
        changes.dropNotes(notes);
        if (mode !== toldMode) records.update(sessionId, { toldMode: mode });
        return outcome;
      });
    } catch (error) {
      // By now the session's process may be its next turn's, and the store may be closed.
      if (turn.signal.aborted) return { type: 'stopped' };
      if (!(error instanceof Refusal)) reportFault(error);
      await pool.park(sessionId);
      return { type: 'failed', failure: { cause: 'program', message: messageOf(storageTrouble(error) ?? error) } };
    }
  }

  private async mentionUntrusted(turn: Turn): Promise<void> {
    const settings = await findAgentSettings(turn.folderPath);
    if (settings.length === 0 || turn.signal.aborted) return;
    const text = `This folder's own agent settings (${settings.join(', ')}) are off until you trust the folder.`;
    turn.recorder.add({ type: 'notice', level: 'info', text });
  }

  private async inputOf({ sessionId, from, text, attachments }: MessageRow, notes: string[]): Promise<TurnInput> {
    return { ...frame(from, text), notes, attachments: await this.core.attachments.copyOut(sessionId, attachments) };
  }

  /** Withdraws the turn's open requests and lets go of whatever waits for a slot. */
  private release(turn: Running): void {
    turn.abort.abort();
    for (const resume of turn.onSlot.splice(0)) resume();
  }

  private async closeChanges(turn: Running, { type }: TurnOutcome): Promise<void> {
    if (!turn.changes) return;
    this.release(turn);
    const mayCommit = type === 'completed' && !this.core.hooks.commitsElsewhere.some((hook) => hook(turn.sessionId));
    turn.closingChanges ??= turn.changes.then((changes) => this.core.changes.endTurn(changes, mayCommit), reportFault);
    return turn.closingChanges;
  }

  /** The turn stays, and keeps its session from starting another, until its end has been stored. */
  private finish(turn: Running, outcome: TurnOutcome): void {
    const { store, turnLog, records, approvals, queue, clock } = this.core;
    const { sessionId } = turn;
    if (this.running.get(sessionId) !== turn) return;
    try {
      store.transaction(() => {
        this.release(turn);
        approvals.withdrawAll(sessionId);
        turn.recorder.close();
        this.running.delete(sessionId);
        turnLog.finish(turn.id, outcome);
        records.touch(sessionId);
      });
      queue.wake();
    } catch (error) {
      reportFault(error);
      this.running.set(sessionId, turn);
      clock.after(RETRY_MS, () => this.closed || this.finish(turn, outcome));
    }
  }
}
