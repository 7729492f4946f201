import { eq } from 'drizzle-orm';
import { addSpend, cardName, type Session } from '../contract/index.ts';
import type { EndedTurn } from '../sessions/index.ts';
import { reportFault } from '../store/index.ts';
import { type CardRow, isFinished } from './card-records.ts';
import type { Context } from './context.ts';
import { reactTo } from './decide.ts';
import { applyVerdict, FRESH_TRIES, givenUp } from './progress.ts';
import { NUDGE } from './prompts.ts';
import { cardRuns, cards as cardTable } from './tables.ts';

const SILENCE_MS = 15 * 60_000;
const STOPPED = 'Its worker was stopped. Unblock it, or write to the worker, to go on.';

const SHELVED = { gate: 'folder', text: "Waiting for its card's shelved changes to be put back" } as const;

const hasMail = ({ waitingMessages, mailboxPaused }: Session): boolean => waitingMessages > 0 && !mailboxPaused;

/** Follows the workers' sessions, and keeps a card that goes wrong from burning money. */
export class Workers {
  private readonly watchdogs = new Map<string, () => void>();

  constructor(private readonly context: Context) {
    const { hooks } = context.sessions;
    hooks.turnBegan.push(({ sessionId, byUser }) => this.began(sessionId, byUser));
    hooks.turnEnded.push((turn) => this.ended(turn));
    hooks.stopping.push((sessionId) => void this.stopped(sessionId));
    hooks.deleted.push((sessionId) => {
      const card = this.cardOf(sessionId);
      if (card) context.cards.update(card, { workerId: null });
      // Without its session, nothing else would tie a subagent's changes to the card.
      const root = context.sessions.rootOf(sessionId).id;
      if (root !== sessionId && context.cards.ofSession(root)) context.changes.workOf([sessionId]).handTo(root);
    });
    hooks.holds.push((sessionId) => {
      const card = this.cardOf(sessionId);
      const shelved = card && !isFinished(card) && (card.shelf || card.phase === 'shelving');
      return shelved && !context.sessions.get(sessionId).turn ? SHELVED : undefined;
    });
    hooks.commitsElsewhere.push((sessionId) => !!context.cards.ofSession(sessionId));
  }

  /** Hears of every change to a worker's session. */
  changed(session: Session): void {
    const { id, turn, waitingMessages } = session;
    const { store, cards, sessions } = this.context;
    const spend = addSpend([session, session.subagentSpend]);
    const run = store.db.select().from(cardRuns).where(eq(cardRuns.sessionId, id)).get();
    if (run && (run.spend?.tokens ?? 0) + (run.spend?.costUsd ?? 0) !== spend.tokens + (spend.costUsd ?? 0)) {
      store.transaction(() => {
        store.db.update(cardRuns).set({ spend }).where(eq(cardRuns.sessionId, id)).run();
        cards.update(cards.row(run.cardId), {
          spend: addSpend(cards.runs(run.cardId).flatMap((each) => each.spend ?? [])),
        });
      });
    }
    if (hasMail(session)) this.recall(id);
    // The user has withdrawn the message that was to start its turn.
    const now = !turn && waitingMessages === 0 && sessions.find(id);
    if (now && !now.turn && !hasMail(now) && !this.context.team.waitsOnOthers(id)) this.stopped(id);
  }

  /** The user's message to a shelved card's worker resumes the card, and waits until the changes are back. */
  recall(sessionId: string): void {
    const { cards, sessions } = this.context;
    const session = sessions.find(sessionId);
    if (!session || !hasMail(session)) return;
    if (session.hold) sessions.reviewHolds();
    const card = this.cardOf(sessionId);
    if (card?.shelf && card.phase === 'idle' && sessions.mailboxOf(sessionId).some(({ from }) => from.type === 'user'))
      cards.update(card, { ...FRESH_TRIES, phase: 'restoring', blocked: null });
  }

  /** After a restart, for the workers that wait on others and so have no turn to begin a watch. */
  start(): void {
    for (const { workerId } of this.context.cards.rows(eq(cardTable.phase, 'working')))
      if (workerId) this.watch(workerId, SILENCE_MS);
  }

  close(): void {
    for (const cancel of this.watchdogs.values()) cancel();
  }

  /** The card whose current step this session has. */
  private cardOf(sessionId: string): CardRow | undefined {
    const card = this.context.cards.ofSession(sessionId);
    return card?.workerId === sessionId ? card : undefined;
  }

  private began(sessionId: string, byUser: boolean): void {
    const card = this.cardOf(sessionId);
    if (!card) return;
    this.watch(sessionId, SILENCE_MS);
    const resting = card.phase === 'idle' && !card.shelf && !isFinished(card);
    // One that waits to be nudged has kept its slot, so any message may wake it.
    if (resting && card.notBefore !== null)
      this.context.cards.update(card, { phase: 'working', message: null, notBefore: null });
    if (!byUser || !(resting || card.phase === 'working' || card.phase === 'landing')) return;
    if (card.phase === 'landing') void this.context.landing.cancel(card.id);
    const untold = card.message !== NUDGE && card.message;
    this.context.cards.update(card, {
      ...FRESH_TRIES,
      phase: 'working',
      blocked: null,
      message: null,
      verdict: null,
      note: null,
    });
    if (untold) this.context.sessions.post(sessionId, { type: 'hub' }, untold);
  }

  private stopped(sessionId: string): void {
    const card = this.cardOf(sessionId);
    if (card?.phase === 'working') this.context.cards.update(card, { phase: 'idle', blocked: card.blocked ?? STOPPED });
  }

  private ended({ sessionId, status, failure }: Omit<EndedTurn, 'turnId' | 'reply'>, patient = true): void {
    const { cards, projects, sessions, team, clock } = this.context;
    this.watchdogs.get(sessionId)?.();
    this.watchdogs.delete(sessionId);
    const card = this.cardOf(sessionId);
    if (card?.phase !== 'working' || status === 'stopped') return;
    const { nudges, crashes } = card;
    const prospects = {
      hasMail: hasMail(sessions.get(sessionId)),
      waitsOnOthers: patient && team.waitsOnOthers(sessionId),
    };
    const reaction = reactTo({
      status,
      cause: failure?.cause,
      hasVerdict: !!card.verdict,
      ...prospects,
      nudges,
      crashes,
    });
    if (status === 'completed') cards.update(card, { crashes: 0 });
    switch (reaction.type) {
      case 'wait':
        this.watch(sessionId, SILENCE_MS);
        break;
      case 'verdict':
        applyVerdict(this.context, card);
        // Its subagents and tasks must not go on changing what is about to be reviewed or landed.
        this.context.store.afterCommit(() => void sessions.stop(sessionId).catch(reportFault));
        break;
      case 'resume':
        cards.update(card, { phase: 'idle' });
        break;
      case 'nudge':
        cards.update(card, {
          phase: 'idle',
          message: NUDGE,
          nudges: nudges + 1,
          notBefore: clock.now() + reaction.afterMs,
        });
        break;
      case 'block':
        cards.update(card, { message: NUDGE, ...givenUp(`Its worker ended ${nudges + 1} turns without a verdict.`) });
        break;
      case 'pause':
      case 'retry':
        cards.update(card, { phase: 'idle', crashes: crashes + 1 });
        if (reaction.type === 'pause')
          projects.pause(card.projectId, `${cardName(card)} crashed twice in a row: ${failure?.message}`);
        break;
    }
  }

  /** A worker that has gone silent is stopped, which counts as a crash. */
  private watch(sessionId: string, ms: number): void {
    const { store, sessions, team, clock } = this.context;
    const check = () => {
      const family = [sessionId, ...team.descendantsOf(sessionId)].flatMap((id) => sessions.find(id) ?? []);
      // All that it waits for is a task, such as a dev server, that may never end.
      if (family.every((one) => !one.turn && !hasMail(one))) {
        return store.transaction(() => this.ended({ sessionId, status: 'completed', failure: null }, false));
      }
      const heardAt = family.flatMap((one) => (one.turn ? (sessions.silentSince(one.id) ?? clock.now()) : []));
      const left = (heardAt.length > 0 ? Math.max(...heardAt) : clock.now()) + SILENCE_MS - clock.now();
      if (left > 0) return this.watch(sessionId, left);
      const failure = {
        cause: 'program',
        message: `Its worker said nothing for ${SILENCE_MS / 60_000} minutes.`,
      } as const;
      store.transaction(() => this.ended({ sessionId, status: 'interrupted', failure }));
      sessions.stop(sessionId).catch(reportFault);
    };
    this.watchdogs.get(sessionId)?.();
    this.watchdogs.set(sessionId, clock.after(ms, check));
  }
}
