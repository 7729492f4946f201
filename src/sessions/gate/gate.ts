import {
  type ApprovalOutcome,
  type ApprovalRequest,
  type Confirmation,
  type ConnectionAction,
  messageOf,
  oneLine,
  type Question,
} from '../../contract/index.ts';
import { type AgentPort, type Denial, OWN_TOOL_PREFIX, type ToolRequest, type Verdict } from '../../providers/index.ts';
import { reportFault } from '../../store/index.ts';
import type { Core } from '../core.ts';
import { askedFrom } from '../seat.ts';
import { capEdits } from '../transcript/cap.ts';
import type { Turn } from '../turn.ts';
import type { Decision, Inspection } from './decide.ts';
import { changesOf, effectOf, waitingOf } from './file-watch.ts';

/** A program's request, or one that Crewdeck's own tools make. */
type Request = Omit<ToolRequest, 'action'> & { action: ToolRequest['action'] | ConnectionAction };

const ALLOW = { type: 'allow' } as const;
export const NO_TURN: Denial = { type: 'deny', reason: 'The turn has ended.' };

function denial(outcome: ApprovalOutcome, what: string): Denial {
  if (outcome.type !== 'denied') return NO_TURN;
  return { type: 'deny', reason: `The user ${what}${outcome.reason ? `: ${outcome.reason}` : '.'}` };
}

/** Takes every request of every agent to a verdict, asking the user where the policy says so. It fails closed. */
export class Gate {
  /** How each open request would be decided now, by approval id. */
  private readonly undecided = new Map<string, () => Decision>();

  constructor(private readonly core: Core) {}

  async check(turn: Turn, request: ToolRequest): Promise<Verdict> {
    const verdict = await this.judge(turn, request).catch(
      (error: unknown): Verdict => ({
        type: 'deny',
        reason: `Crewdeck could not check this call: ${messageOf(error)}`,
      }),
    );
    if (turn.signal.aborted) return NO_TURN;
    if (verdict.type === 'deny') turn.recorder.markDenied(request.callId);
    return verdict;
  }

  /** Decides on what the hub will run for the agent. That is no step of its own, and no part of the turn's changes. */
  async permit(turn: Turn, request: Request): Promise<Verdict> {
    const call = await this.inspect(turn, request);
    const { verdict, decideNow } = await this.rule(turn, request, call);
    if (turn.signal.aborted) return NO_TURN;
    const latest = decideNow();
    return latest.type === 'deny' ? latest : verdict;
  }

  /** Settles the open requests that a new rule or setting has decided. */
  review(): void {
    for (const [id, decideNow] of this.undecided) {
      const decision = decideNow();
      if (decision.type === 'allow') this.core.approvals.settle(id, { type: 'allowed' });
      if (decision.type === 'deny') this.core.approvals.settle(id, { type: 'denied', reason: decision.reason });
    }
  }

  async ask(turn: Turn, questions: Question[], signal?: AbortSignal): ReturnType<AgentPort['ask']> {
    const outcome = await this.consult(turn, { type: 'question', questions }, signal);
    return outcome.type === 'allowed'
      ? { type: 'answered', answers: outcome.answers ?? [] }
      : denial(outcome, 'declined to answer');
  }

  async confirm(turn: Turn, request: Confirmation): Promise<typeof ALLOW | Denial> {
    const outcome = await this.consult(turn, request);
    return outcome.type === 'allowed' ? ALLOW : denial(outcome, 'did not allow this');
  }

  async proposePlan(turn: Turn, plan: string, signal?: AbortSignal): ReturnType<AgentPort['proposePlan']> {
    const { records, store } = this.core;
    const request = { type: 'plan', plan } as const;
    const accept = () => records.update(turn.sessionId, { mode: 'act' });
    const { mode, approval } = records.row(turn.sessionId);
    if (mode === 'plan' && approval === 'instant') {
      store.transaction(() => {
        turn.recorder.add({ type: 'decision', request, outcome: { type: 'allowed' } });
        accept();
      });
      return ALLOW;
    }
    const outcome = await this.consult(turn, request, signal, accept);
    return outcome.type === 'allowed' ? ALLOW : denial(outcome, 'did not accept the plan');
  }

  private async judge(turn: Turn, request: ToolRequest): Promise<Verdict> {
    const changes = await changesOf(this.core, turn);
    // A call that comes back has not run, or has run as far as it could, and holds nothing while the user is asked.
    await changes.settle(request.callId, 'failed');
    await this.core.runner.sitOutHold(turn);
    if (turn.signal.aborted) return NO_TURN;
    const stepped = await this.countStep(turn, request);
    if (stepped.type === 'deny') return stepped;
    const call = await this.inspect(turn, request);
    const { verdict, decideNow } = await this.rule(turn, request, call);
    if (verdict.type === 'deny' || turn.signal.aborted) return verdict;
    const refusal = await changes.admit(
      request.callId,
      effectOf(request, call, turn.seat?.root ?? turn.folderPath),
      waitingOf(this.core, turn, request),
    );
    if (refusal) return { type: 'deny', reason: refusal };
    // The user may have changed the mode while the call waited for a file or a slot.
    const latest = decideNow();
    if (latest.type !== 'deny') return verdict;
    await changes.settle(request.callId, 'failed');
    return latest;
  }

  /** `decideNow` decides again, by the mode and rules of that moment. */
  private async rule(turn: Turn, request: Request, call: Inspection) {
    const { records, rules, hooks } = this.core;
    const { decide } = await import('./decide.ts');
    const { sessionId } = turn;
    const decideNow = (): Decision => {
      const { mode, approval, folderId } = records.row(sessionId);
      const grants = rules.grantsFor(folderId, sessionId);
      const commitsElsewhere = hooks.commitsElsewhere.some((hook) => hook(sessionId));
      return decide(call, { mode, approval, grants, programRules: request.programRules, commitsElsewhere });
    };
    const decision = decideNow();
    const verdict = decision.type === 'ask' ? await this.askUser(turn, request, decision, decideNow) : decision;
    return { verdict, decideNow };
  }

  private async inspect({ sessionId, folderPath: root, seat }: Turn, { tool, action }: Request): Promise<Inspection> {
    const { folders, attachments, changes, tools, records } = this.core;
    // Each of Crewdeck's own tools asks for itself where it must.
    const isOwn =
      action.kind === 'other' &&
      (await tools.list(records.row(sessionId).kind)).some(({ name }) => tool === OWN_TOOL_PREFIX + name);
    if (isOwn) return { kind: 'other', tool, effect: 'none' };
    const { inspect } = await import('./inspect.ts');
    if (seat)
      return inspect(tool, action, {
        root: seat.root,
        host: seat.host,
        attachments: seat.attachmentsOf(sessionId),
        othersHaveWork: async () => false,
      });
    const folder = folders.get(records.row(sessionId).folderId);
    const othersHaveWork = () => changes.othersHaveWork(sessionId, folder);
    return inspect(tool, action, {
      root,
      host: folders.hostOf(folder),
      attachments: attachments.directoryOf(sessionId),
      othersHaveWork,
    });
  }

  /** A call beyond the step budget waits until the user has extended it. Refusing to ends the turn. */
  private async countStep(turn: Turn, { callId }: ToolRequest): Promise<typeof ALLOW | Denial> {
    const { records, runner } = this.core;
    while (!turn.steps.has(callId)) {
      const more = records.row(turn.sessionId).stepBudget;
      if (more === null || turn.steps.size < turn.stepsCleared + more) {
        turn.steps.add(callId);
        records.touch(turn.sessionId);
        break;
      }
      const used = turn.steps.size;
      turn.stepQuestion ??= this.consult(turn, { type: 'steps', used, more }).then((outcome) => {
        turn.stepQuestion = undefined;
        if (outcome.type === 'allowed') turn.stepsCleared = used;
        if (outcome.type === 'denied') runner.stop(turn.sessionId).catch(reportFault);
        return outcome;
      });
      const outcome = await turn.stepQuestion;
      if (outcome.type !== 'allowed') return denial(outcome, 'stopped the turn at its step budget');
    }
    return ALLOW;
  }

  private async askUser(
    turn: Turn,
    request: Request,
    { why, grants }: Extract<Decision, { type: 'ask' }>,
    decideNow: () => Decision,
  ): Promise<Verdict> {
    const { approvals, runner } = this.core;
    const { tool, action } = request;
    const signal = AbortSignal.any([turn.signal, ...(request.signal ? [request.signal] : [])]);
    if (signal.aborted) return NO_TURN;
    const shown: ApprovalRequest = {
      type: 'tool',
      tool,
      title: oneLine(request.title, 300),
      action: action.kind === 'write' ? { ...action, edits: capEdits(action.edits) } : action,
      why,
      reason: request.reason ?? null,
      cwd: action.kind === 'command' ? action.cwd : (turn.seat?.root ?? turn.folderPath),
      grants,
    };
    const approval = approvals.open(
      turn.sessionId,
      turn.seat ? askedFrom(turn.seat, turn.folderPath, shown) : shown,
      signal,
    );
    this.undecided.set(approval.id, decideNow);
    const answered = approval.outcome.finally(() => this.undecided.delete(approval.id));
    const outcome = await runner.away(turn, answered);
    return outcome.type === 'allowed' ? { ...ALLOW, asked: true } : denial(outcome, 'denied this call');
  }

  /** Puts a question, plan or step budget to the user, and notes the outcome in the transcript. */
  private async consult(
    turn: Turn,
    request: Exclude<ApprovalRequest, { type: 'tool' }>,
    agentSignal?: AbortSignal,
    onAllowed?: () => void,
  ): Promise<ApprovalOutcome> {
    const { approvals, runner } = this.core;
    const signal = AbortSignal.any([turn.signal, ...(agentSignal ? [agentSignal] : [])]);
    if (signal.aborted) return { type: 'withdrawn' };
    const approval = approvals.open(turn.sessionId, request, signal, (outcome) => {
      turn.recorder.add({ type: 'decision', request, outcome });
      if (outcome.type === 'allowed') onAllowed?.();
    });
    return runner.away(turn, approval.outcome);
  }
}
