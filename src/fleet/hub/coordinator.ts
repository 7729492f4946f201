import { setTimeout as sleep } from 'node:timers/promises';
import { type Machine, messageOf, oneLine, type Pool, Refusal, type Session } from '../../contract/index.ts';
import type { Seat } from '../../sessions/index.ts';
import { createSerial, reportFault } from '../../store/index.ts';
import type { Dependencies } from '../context.ts';
import { Gone } from '../peer.ts';
import { Attempt } from './attempt.ts';
import { type Claim, type Joined, Machines } from './machines.ts';
import { Placer } from './placer.ts';

const HEARTBEAT_SECONDS = 30;
const RETRY_MS = 2000;
/** A step that keeps taking its machine down must not go round the pool for ever. */
const LOSSES = 5;

/** A worker that needs a runner, or has one. Its subagents share it. */
interface Step {
  workerId: string;
  pool: string;
  attempt?: Attempt;
  /** Why the last runner could not begin. */
  trouble?: string;
  /** Machines lost since its last completed turn. */
  losses: number;
  cancelled?: boolean;
}

function heartbeatMsOf({ CREWDECK_HEARTBEAT_SECONDS: typed }: Record<string, string>): number {
  const seconds = Number(typed || HEARTBEAT_SECONDS);
  if (seconds >= 1 && seconds <= 3600) return seconds * 1000;
  reportFault(`CREWDECK_HEARTBEAT_SECONDS is not from 1 to 3600, so ${HEARTBEAT_SECONDS} is used.`);
  return HEARTBEAT_SECONDS * 1000;
}

const hasWork = ({ turn, waitingMessages, mailboxPaused, archived }: Session) =>
  !!turn || (waitingMessages > 0 && !mailboxPaused && !archived);

/** Keeps a workflow running for each step that needs a runner, and seats its worker on the runner that Temporal picks. */
export class Coordinator {
  readonly machines: Machines;
  private readonly placer: Placer;
  private readonly steps = new Map<string, Step>();
  /** The pools of the projects, as last listed. */
  private listed = new Map<string, string | null>();
  private readonly serially = createSerial();
  private readonly due = new Set<Step>();
  /** Why Temporal cannot be used. */
  private trouble: string | undefined;
  private closed = false;

  constructor(private readonly hub: Dependencies) {
    const { store, sessions, env, changes } = hub;
    const heartbeatMs = heartbeatMsOf(env);
    this.placer = new Placer(env, heartbeatMs);
    this.machines = new Machines(heartbeatMs, {
      changed: () => this.changed(),
      claim: (machine, claim) => this.serially(claim.workerId, () => this.claim(machine, claim)),
      left: (machine) => {
        for (const step of this.steps.values()) if (step.attempt?.machine === machine) void this.lose(step);
        this.changed();
      },
    });
    // What follows a verdict starts afresh from the branch, however soon it comes.
    sessions.hooks.stopping.push((id) => void this.retire(this.steps.get(id)));
    sessions.hooks.turnEnded.push(({ sessionId, status }) => {
      const step = this.steps.get(sessionId);
      if (step && status === 'completed') step.losses = 0;
    });
    store.listen((_, event) => {
      if (event.type === 'session.changed' && event.session.pool) {
        const step = this.stepOf(event.session.id);
        step?.attempt?.refresh(event.session.id);
        this.review(step);
      }
      if (event.type === 'card.changed' && event.card.workerId) this.review(this.steps.get(event.card.workerId));
      if (event.type === 'project.deleted') this.notePool(event.projectId, null);
      if (event.type === 'project.changed') this.notePool(event.project.id, event.project.pool);
      if (event.type === 'session.deleted') this.review(this.steps.get(event.sessionId));
      if (event.type !== 'list.changed' || event.resource !== 'changes') return;
      // A checkout still has what the user has just reverted.
      for (const step of this.steps.values())
        if (this.familyOf(step).some(({ id }) => changes.notesFor(id).some((note) => note.revertId))) this.retire(step);
    });
  }

  seatOf(sessionId: string): Seat | undefined {
    return this.steps.size > 0 ? this.stepOf(sessionId)?.attempt?.seat : undefined;
  }

  whyWaiting(sessionId: string, pool: string): string {
    const { attempt, trouble = this.trouble } = this.stepOf(sessionId) ?? {};
    if (attempt?.preparing) return `Getting ready on ${attempt.machine.name}`;
    if (trouble) return trouble;
    const takers = this.machines.all.filter((machine) => machine.pool === pool && !machine.draining);
    return takers.length > 0
      ? `Waiting for a slot in the pool ${pool}`
      : `Waiting for a runner: the pool ${pool} is empty`;
  }

  /** Sees to it that the session's step has a workflow. */
  place(sessionId: string): Step | undefined {
    const { sessions } = this.hub;
    if (this.closed || !sessions.poolOf(sessionId)) return undefined;
    const { id: workerId, pool } = sessions.rootOf(sessionId);
    if (pool && !this.steps.has(workerId)) {
      const step = { workerId, pool, losses: 0 };
      this.steps.set(workerId, step);
      this.follow(step).catch(reportFault);
      this.changed();
    }
    return this.steps.get(workerId);
  }

  pools(): Pool[] {
    const projects = this.hub.projects.handlers['project.list']();
    this.listed = new Map(projects.map(({ id, pool }) => [id, pool]));
    const steps = [...this.steps.values()].filter((step) => this.isNeeded(step));
    const names = new Set([...projects, ...this.machines.all, ...steps].flatMap(({ pool }) => pool ?? []));
    const view = (machine: Joined): Machine => {
      const { runnerId, name, pool, version, slots, load, cores, draining, connectedAt } = machine;
      const own = steps.flatMap(({ workerId, attempt }) =>
        attempt?.machine === machine
          ? { sessionId: workerId, cardId: attempt.cardId, title: this.hub.sessions.get(workerId).title }
          : [],
      );
      return { id: runnerId, name, pool, version, slots, load, cores, draining, connectedAt, steps: own };
    };
    return [...names].sort().map((name) => {
      const waiting = steps.filter(({ pool, attempt }) => pool === name && !attempt);
      const machines = this.machines.all.filter(({ pool }) => pool === name).map(view);
      return {
        name,
        projects: projects.flatMap(({ id, name: title, pool }) => (pool === name ? { id, name: title } : [])),
        machines: machines.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true })),
        waiting: waiting.length,
        trouble: waiting.map(({ trouble }) => trouble ?? this.trouble).find(Boolean) ?? null,
      };
    });
  }

  /** The workflows stay, and their next attempts find the hub again. */
  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.steps.values()].map((step) => this.lose(step)));
    this.machines.close();
    await this.placer.close();
  }

  private stepOf(sessionId: string): Step | undefined {
    const { sessions } = this.hub;
    return (
      this.steps.get(sessionId) ??
      (sessions.poolOf(sessionId) ? this.steps.get(sessions.rootOf(sessionId).id) : undefined)
    );
  }

  private familyOf({ workerId }: Pick<Step, 'workerId'>): Session[] {
    const { sessions, team } = this.hub;
    return [workerId, ...team.descendantsOf(workerId)].flatMap((id) => sessions.find(id) ?? []);
  }

  private isNeeded(step: Pick<Step, 'workerId'>): boolean {
    return !this.closed && (!!this.hub.projects.stepOf(step.workerId)?.goesOn || this.familyOf(step).some(hasWork));
  }

  private notePool(projectId: string, pool: string | null): void {
    if ((this.listed.get(projectId) ?? null) === pool) return;
    this.listed.set(projectId, pool);
    setImmediate(() => this.changed());
  }

  private changed(): void {
    if (this.closed) return;
    const { store, sessions } = this.hub;
    sessions.reviewHolds();
    store.emitLatest('machines', () => ({ type: 'list.changed', resource: 'machine' }));
  }

  /** A workflow that ends while it is needed, for whatever reason, is followed by another. */
  private async follow(step: Step): Promise<void> {
    const setTrouble = (trouble?: string) => {
      if (this.trouble !== trouble) this.changed();
      this.trouble = trouble;
    };
    while (!this.closed && (step.attempt || this.isNeeded(step))) {
      const started = await this.placer.start(step.workerId, step.pool).catch((error: unknown) => {
        setTrouble(oneLine(messageOf(error), 300));
      });
      if (started) {
        setTrouble();
        step.cancelled = false;
        this.review(step);
      }
      const completed = await started?.ended.then(
        () => true,
        () => false,
      );
      // Only the hub ends a step, so a runner that says otherwise has given it up.
      if (completed) await this.lose(step);
      else if (!started || !step.cancelled) await sleep(RETRY_MS, undefined, { ref: false });
    }
    this.steps.delete(step.workerId);
    this.changed();
  }

  private async claim(machine: Joined, claim: Claim): Promise<boolean> {
    const { sessions, changes } = this.hub;
    await changes.recovered;
    if (!(await this.placer.isCurrent(claim, machine.runnerId)))
      throw new Refusal('conflict', 'This attempt is not the current one.');
    if (sessions.poolOf(claim.workerId) !== machine.pool || !this.isNeeded(claim)) return false;
    const step = this.place(claim.workerId);
    if (!step) return false;
    await this.lose(step);
    if (this.closed || !this.machines.all.includes(machine)) throw new Gone();
    const attempt: Attempt = new Attempt(this.hub, machine, claim, () => {
      if (step.attempt === attempt) void this.lose(step);
    });
    step.attempt = attempt;
    this.changed();
    attempt
      .prepare()
      .then(
        () => {
          step.trouble = undefined;
          this.changed();
          this.review(step);
        },
        (error: unknown) => {
          if (step.attempt !== attempt) return;
          step.trouble = `${machine.name} could not get ready, and it is tried again: ${oneLine(messageOf(error), 300)}`;
          return this.lose(step);
        },
      )
      .catch(reportFault);
    return true;
  }

  /**
   * Fences the attempt off at once. Its turns are parked, and so go on with the next one; that must not be seated
   * before the result has settled.
   */
  private lose(step: Step): Promise<unknown> {
    const { attempt } = step;
    step.attempt = undefined;
    let halts: Promise<void>[] = [];
    if (attempt) {
      this.hub.projects.stepOf(step.workerId)?.retractVerdict();
      const family = this.familyOf(step);
      const message = `It lost its machine ${LOSSES} times in a row, last ${attempt.machine.name}.`;
      const crashed = !this.closed && family.some(({ turn }) => turn) && ++step.losses % LOSSES === 0;
      halts = family.map(({ id }) => this.hub.sessions.unseat(id, { message, cause: crashed ? undefined : 'hub' }));
      attempt.end({ done: false });
      this.changed();
    }
    return this.serially(`halts ${step.workerId}`, () => Promise.all(halts)).catch(reportFault);
  }

  /** The attempt takes no further turn, and ends once those that it has are over. */
  private retire(step: Step | undefined): void {
    step?.attempt?.retire();
    this.review(step);
  }

  /** Waits for the dispatcher, since a card is at rest for a moment between two turns of its worker. */
  private review(step: Step | undefined): void {
    if (!step || this.due.has(step)) return;
    this.due.add(step);
    setImmediate(() => {
      this.due.delete(step);
      if (!this.closed) this.settle(step).catch(reportFault);
    });
  }

  private async settle(step: Step): Promise<void> {
    const { attempt, workerId } = step;
    if (!attempt) {
      if (step.cancelled || this.isNeeded(step)) return;
      step.cancelled = true;
      this.changed();
      // It may have ended by itself. If Temporal is down, the next runner to take it is told that it is over.
      await this.placer.cancel(workerId).catch(() => {});
    } else if (!this.familyOf(step).some(({ turn }) => turn) && (attempt.retired || !this.isNeeded(step))) {
      attempt.retire();
      await attempt.collected();
      if (step.attempt !== attempt) return;
      step.attempt = undefined;
      step.cancelled = true;
      attempt.end({ done: true });
      this.changed();
    }
  }
}
