import { eq, sql } from 'drizzle-orm';
import type { Message, RelayKind, Session } from '../contract/index.ts';
import { type EndedTurn, quote } from '../sessions/index.ts';
import { reportFault } from '../store/index.ts';
import type { Context } from './context.ts';
import type { RelayRow } from './relays.ts';
import { relays as table } from './tables.ts';
import { named, shorten } from './wording.ts';

const LAST_WORDS_CHARS = 4000;

const RESULT_OWED = 'Your parent has not had your result yet. It gets your next final message, so make that complete.';

const isFrom = ({ from }: Message, ...kinds: RelayKind[]) => from.type === 'agent' && kinds.includes(from.kind);

/**
 * Answers whoever waits on a session that will say no more. Each answer closes what it answers in the same
 * transaction, so it is given exactly once.
 */
export class Endings {
  constructor(private readonly context: Context) {}

  /** The sessions and tasks whose report, result or exit will wake this one. */
  awaitedBy(sessionId: string): string[] {
    const { relays, tasks } = this.context;
    const running = tasks.running(sessionId).flatMap(({ id, service }) => (service ? [] : id));
    return [...new Set(relays.open('from', sessionId).map(({ to }) => to)), ...running];
  }

  turnEnded({ sessionId, turnId, status }: EndedTurn): void {
    if (status === 'failed') this.failed(this.context.directory.get(sessionId), turnId);
    else if (status === 'stopped') this.abandon(this.context.directory.get(sessionId));
    else this.review(sessionId);
  }

  /** Answers for a session between turns, unless something is yet to wake it. Call it when a wait has ended without a message. */
  review(sessionId: string): void {
    const { relays, directory, memory } = this.context;
    const taken = relays.open('to', sessionId).filter(({ turnId }) => turnId);
    if (taken.length === 0) return;
    const session = directory.get(sessionId);
    if (session.lastTurn === null || session.state === 'awaiting_approval' || this.awaitedBy(sessionId).length > 0)
      return;
    const owesResult = taken.some(({ kind }) => kind === 'prompt');
    // What a subagent says to a passing remark must not take the place of its result.
    const sequels = directory
      .mailboxOf(sessionId)
      .filter((message) => !isFrom(message, 'delegation', 'prompt') && !(owesResult && isFrom(message, 'message')));
    if (sequels.length > 0) {
      if (owesResult && sequels.every(({ from }) => from.type === 'user')) memory.mention(sessionId, RESULT_OWED);
      return;
    }
    if (session.lastTurn !== 'completed') {
      const cause = quote(session.failure?.message ?? '');
      this.answer(session, taken, `was interrupted:\n\n${cause}\n\nIts chat is kept; agent_send can have it go on.`);
      return;
    }
    const words = directory.lastWords(sessionId).trim();
    const prompts = words ? taken.filter(({ kind }) => kind === 'prompt') : [];
    this.reply(session, prompts, 'result', shorten(words));
    const last = words ? `Its last words were:\n\n${quote(shorten(words, LAST_WORDS_CHARS))}` : 'It said nothing.';
    const unreported = taken.filter((relay) => !prompts.includes(relay));
    this.answer(session, unreported, `ended its turn without reporting, and waits on nobody. ${last}`);
  }

  /** A restart withdraws the approvals that a session may have been waiting on. */
  reviewAll(): void {
    for (const { to } of this.context.relays.where(sql`open`)) this.review(to);
  }

  /** The user has taken a relay's message out of the mailbox. */
  withdrawn(relay: RelayRow): void {
    if (relay.open)
      this.answer(this.context.directory.get(relay.to), [relay], 'will not get your message: the user withdrew it.');
  }

  stopping(sessionId: string): Promise<unknown> {
    const { store, directory, memory, relays } = this.context;
    return store.transaction(() => {
      const session = directory.get(sessionId);
      memory.set(sessionId, { stopped: !session.archived });
      this.abandon(session);
      if (session.archived) for (const relay of relays.open('from', sessionId)) relays.close(relay);
      return this.stopBelow(session);
    });
  }

  /** What still waits in its mailbox is paused now, so that is given up too. */
  private failed(session: Session, turnId: string): void {
    const { relays } = this.context;
    // A report that the same turn has sent may have promised more.
    const reported = relays.where(eq(table.to, session.id), eq(table.turnId, turnId), eq(table.reported, true));
    const owed = [...relays.open('to', session.id), ...reported];
    this.answer(session, owed, `failed:\n\n${quote(session.failure?.message ?? '')}`);
    if (session.parentId) this.stopBelow(session).catch(reportFault);
  }

  private abandon(session: Session): void {
    const fate = session.archived ? 'was archived or deleted' : 'was stopped by the user';
    this.answer(session, this.context.relays.open('to', session.id), `${fate} before it had reported.`);
  }

  /** Ends a session's subagents and tasks. It waits on them no more, so their ends do not wake it. */
  private stopBelow({ id, archived }: Session): Promise<unknown> {
    const { store, directory, relays, tasks, memory } = this.context;
    const prompts = relays.open('from', id).filter(({ kind }) => kind === 'prompt');
    for (const prompt of prompts) relays.close(prompt);
    const cut = [...new Set(prompts.map(({ to }) => named(directory.get(to))))];
    if (cut.length > 0)
      memory.mention(id, `These subagents were stopped with you and will send no result: ${cut.join(', ')}.`);
    const children = directory.childrenOf(id).filter((child) => !child.archived);
    const stop = (child: Session) => (archived ? directory.archive(child.id) : directory.stop(child.id));
    return store.transaction(() => Promise.all([tasks.stopAll(id), ...children.map(stop)]));
  }

  private answer(session: Session, owed: RelayRow[], what: string): void {
    const who = `${session.parentId ? 'The subagent' : 'The agent'} ${named(session)}`;
    this.reply(session, owed, 'notice', `${who} ${what}\n\nThis notice from Crewdeck asks for no report.`);
  }

  private reply({ id }: Session, owed: RelayRow[], kind: 'result' | 'notice', text: string): void {
    const { relays, directory } = this.context;
    for (const relay of owed) relays.close(relay);
    for (const to of new Set(owed.map(({ from }) => from))) {
      if (!directory.get(to).archived) relays.send({ from: id, to, kind, text });
    }
  }
}
