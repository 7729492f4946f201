import {
  type ApprovalOutcome,
  type Confirmation,
  type ConnectionAction,
  type Question,
  Refusal,
  type Sender,
  type Session,
  sessionTopic,
  type ToolAction,
} from '../contract/index.ts';
import { newId } from '../store/index.ts';
import type { Core } from './core.ts';
import type { Draft } from './mailbox.ts';
import type { SessionRow } from './records.ts';
import type { Rights } from './rights.ts';
import type { Ground } from './seat.ts';

export type NewSession = Pick<SessionRow, 'folderId' | 'providerId'> &
  Partial<
    Pick<
      SessionRow,
      'title' | 'kind' | 'model' | 'effort' | 'mode' | 'approval' | 'stepBudget' | 'onBoard' | 'parentId' | 'pool'
    >
  >;

export type Directory = ReturnType<typeof createDirectory>;

/** What other features, and this one's own operations, do with sessions. */
export function createDirectory(core: Core) {
  const { store, records, mailbox, runner, approvals, gate, hooks, clock } = core;

  function turnOf(sessionId: string) {
    const turn = runner.turnOf(sessionId);
    if (!turn || turn.signal.aborted) throw new Refusal('conflict', 'The turn has ended.');
    return turn;
  }

  /** With an `id`, those of that session; without, those that a new one with these settings would have. */
  function rightsOf({
    id,
    folderId,
    mode,
    approval,
  }: Pick<Session, 'folderId' | 'mode' | 'approval'> & { id?: string }): Rights {
    const connections = id ? hooks.connections.flatMap((hook) => hook(id)) : [];
    return {
      mode,
      approval,
      folder: core.folders.get(folderId),
      grants: core.rules.grantsFor(folderId, id),
      connections,
    };
  }

  return {
    hooks,
    rightsOf,
    get: (id: string): Session => records.get(id),
    find: (id: string): Session | undefined => records.find(id) && records.get(id),
    create(settings: NewSession): string {
      core.providers.assertEnforced(settings);
      const id = newId('s');
      records.insert({ id, ...settings, activityAt: clock.now(), createdAt: clock.now() });
      return id;
    },
    /** The one way to make a session work. Gives the message's id. */
    post: (id: string, from: Sender, text: string, how?: Pick<Draft, 'owed' | 'paused'>): string =>
      hooks.intercepts.some((hook) => hook({ sessionId: id, from, text, owed: how?.owed }))
        ? newId('m')
        : mailbox.post(id, { from, text, ...how }),
    withdraw: (messageId: string): void => mailbox.remove(mailbox.row(messageId), null),
    recipientOf: (messageId: string) => records.get(mailbox.row(messageId).sessionId),
    mailboxOf: (id: string) => mailbox.list(id),
    latestItems: (id: string, limit: number) => core.transcripts.page(id, limit),
    /** The agent's last words in its latest turn. */
    lastWords(id: string): string {
      const turn = core.turnLog.latest(id);
      return turn ? core.transcripts.reply(id, turn) : '';
    },
    /** The session, then its parent, and so on. */
    lineOf: (id: string): string[] => records.lineOf(id).map((row) => row.id),
    rootOf: (id: string): Session => records.get(records.rootOf(id).id),
    childrenOf: (id: string): Session[] => records.having('parentId', id),
    membersOf: (teamId: string): Session[] => records.having('teamId', teamId),
    neighboursIn: (folderId: string): Session[] => records.onBoardIn(folderId),
    poolOf: (id: string): string | null => records.find(id)?.pool ?? null,
    setMachine: (id: string, machine: string): void => records.update(id, { machine }),
    unseat: (...args: Parameters<typeof runner.unseat>) => runner.unseat(...args),
    /** Where the running turn's commands run. */
    groundOf(id: string): Ground {
      const folder = core.folders.get(records.row(id).folderId);
      return turnOf(id).seat ?? { root: folder.path, host: core.folders.hostOf(folder) };
    },
    setHat: (id: string, hat: Session['hat']): void => records.update(id, { hat }),
    setTeam(id: string, place: Pick<Session, 'teamId' | 'owns'>): void {
      records.update(id, place);
      // A team's hold covers its members.
      core.queue.wake();
    },
    /** Picks up an unfinished turn, or unpauses the mailbox. False if there is nothing to go on with. */
    resume(id: string): boolean {
      const { mailboxPaused, lastTurn, waitingMessages } = records.unarchived(id);
      const atRest = !runner.turnOf(id) && (mailboxPaused || waitingMessages === 0);
      // Waiting messages build on a turn that failed, and take the place of one that the user stopped.
      const unfinished = atRest && (mailboxPaused ? lastTurn === 'failed' : !!lastTurn && lastTurn !== 'completed');
      if (unfinished) mailbox.postFirst(id, core.turnLog.sequelOf(id));
      if (mailboxPaused) mailbox.unpause(id);
      return mailboxPaused || unfinished;
    },
    reviewHolds: (): void => core.queue.wake(),
    stop: (id: string): Promise<void> => runner.stop(id),
    /** Stops a session and puts it away. From the call on, it takes no message. */
    archive(id: string): Promise<void> {
      records.update(id, { archived: true, boardRank: null, unseen: false });
      return new Promise((resolve) => store.afterCommit(() => resolve(runner.stop(id))));
    },
    restore: (id: string): void => records.update(id, { archived: false }),
    async remove(id: string): Promise<void> {
      await this.archive(id);
      for (const child of records.having('parentId', id)) await this.remove(child.id);
      store.transaction(() => {
        for (const hook of hooks.deleted) hook(id);
        approvals.withdrawAll(id, 'standing too');
        records.remove(id);
        store.forget(sessionTopic(id));
        core.rules.changed();
        core.changes.forgetSession(id);
      });
      await core.attachments.removeCopies(id);
    },
    /** Since when the running turn has said nothing, unless it waits on a person, a file, a slot or a tool. */
    silentSince(id: string): number | undefined {
      const turn = runner.turnOf(id);
      return turn?.slot === 'held' && turn.phase !== 'tool' && !turn.signal.aborted ? turn.heardAt : undefined;
    },

    /** For a tool: asks the user during the session's turn, and refuses the call with their reason unless they agree. */
    async confirm(id: string, request: Omit<Confirmation, 'type'>): Promise<void> {
      const verdict = await gate.confirm(turnOf(id), { type: 'confirm', ...request });
      if (verdict.type === 'deny') throw new Refusal('forbidden', verdict.reason);
    },
    /** For a tool that runs a command: takes it through the gate like one of the agent's own, and refuses the call unless it may run. */
    async permit(id: string, tool: string, action: Extract<ToolAction, { kind: 'command' }>): Promise<void> {
      const turn = turnOf(id);
      const programRules = await turn.agent?.rulesOn?.(action.command);
      if (programRules === 'deny')
        throw new Refusal('forbidden', "The user's own rules for this program forbid this command.");
      const verdict = await gate.permit(turn, {
        callId: newId('call'),
        tool,
        title: action.command,
        action,
        programRules,
      });
      if (verdict.type === 'deny') throw new Refusal('forbidden', verdict.reason);
    },
    /** The same for a connection. Once `signal` aborts, the question is withdrawn and the call refused with its reason. */
    async permitOn(id: string, tool: string, action: ConnectionAction, signal: AbortSignal): Promise<void> {
      const title = `on ${action.name}: ${action.text}`;
      const verdict = await gate.permit(turnOf(id), { callId: newId('call'), tool, title, action, signal });
      signal.throwIfAborted();
      if (verdict.type === 'deny') throw new Refusal('forbidden', verdict.reason);
    },
    dropRulesOn: (connectionId: string): void => core.rules.dropOn(connectionId),
    async ask(id: string, questions: Question[]): Promise<string[][]> {
      const reply = await gate.ask(turnOf(id), questions);
      if (reply.type === 'deny') throw new Refusal('forbidden', reply.reason);
      return reply.answers;
    },
    /**
     * Defines a kind of approval that belongs to no turn, and stays open across stops and restarts. `onOutcome` runs
     * inside the transaction that settles one, with the `subject` that it was opened on. An `aside` is shown with
     * its session, which does not count as waiting for it.
     */
    standingApprovals(
      topic: string,
      onOutcome: (subject: string, outcome: ApprovalOutcome) => void,
      { aside = false } = {},
    ) {
      approvals.define(topic, onOutcome, aside);
      return {
        open: (sessionId: string, subject: string, request: Omit<Confirmation, 'type'>) =>
          approvals.openStanding(sessionId, { topic, subject }, { type: 'confirm', ...request }),
        ask: (sessionId: string, subject: string, question: Question) =>
          approvals.openStanding(sessionId, { topic, subject }, { type: 'question', questions: [question] }),
        withdraw: (subject: string) => approvals.withdrawStanding({ topic, subject }),
      };
    },
  };
}
