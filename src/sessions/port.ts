import { messageOf, oneLine } from '../contract/index.ts';
import type { AgentEvent, AgentPort, Denial, TurnSettings } from '../providers/index.ts';
import { reportFault, storageTrouble } from '../store/index.ts';
import type { Core } from './core.ts';
import { watchEvent } from './gate/file-watch.ts';
import { NO_TURN } from './gate/gate.ts';
import { briefOf } from './transcript/own-tools.ts';
import type { Turn } from './turn.ts';

const RECENT_CHARS = 200;

/** The last paragraph of prose in an utterance, without the Markdown marks that one line of plain text cannot show. */
export function gist(markdown: string): string {
  const end = markdown.trimEnd().slice(-4000);
  const prose = end.replace(/```[\s\S]*?(```|$)/g, '').replace(/^(\|.*\||-{3,}) *$/gm, '');
  const paragraph =
    prose
      .trim()
      .split(/\n\s*\n/)
      .at(-1) || end;
  const unlinked = paragraph.replace(/\[([^[\]]+)\]\([^()\s]+\)/g, '$1');
  return oneLine(unlinked.replace(/^\s*(#+|[-*>])\s+|\*\*|`/gm, ''), RECENT_CHARS);
}

function recordInTurn({ records }: Core, turn: Turn, event: AgentEvent): void {
  const { recorder, sessionId } = turn;
  const enter = (phase: Turn['phase'], recent?: string) => {
    turn.phase = recorder.runningCall ? 'tool' : phase;
    if (recent) records.update(sessionId, { recent });
    else records.touch(sessionId);
  };
  switch (event.type) {
    case 'text':
      recorder.startText(event);
      enter(event.kind === 'text' ? 'streaming' : 'thinking');
      break;
    case 'text_ended': {
      const item = recorder.endText(event.id);
      if (item) enter('thinking', item.type === 'text' && item.parent === null ? gist(item.text) : undefined);
      break;
    }
    case 'tool_started':
      recorder.startCall(event);
      enter('tool');
      break;
    case 'tool_ended': {
      const call = recorder.endCall(event);
      if (call) enter('thinking', oneLine(briefOf(call), RECENT_CHARS));
      break;
    }
    case 'compacted':
      recorder.add({ type: 'compaction', tokensBefore: event.tokensBefore, tokensAfter: event.tokensAfter });
      break;
    case 'notice':
      recorder.add({ type: 'notice', level: event.level, text: event.text });
      break;
  }
}

function record(core: Core, sessionId: string, turn: Turn | undefined, event: AgentEvent): void {
  const { records, ledger } = core;
  const session = records.find(sessionId);
  if (!session) return;
  const startsAfresh =
    event.type === 'compacted' ||
    (event.type === 'context' && event.used === 0) ||
    (event.type === 'identified' && session.nativeId !== null && session.nativeId !== event.nativeId);
  if (startsAfresh) for (const hook of core.hooks.forgot) hook(sessionId);
  switch (event.type) {
    case 'identified':
      if (session.nativeId !== event.nativeId) records.update(sessionId, { nativeId: event.nativeId });
      break;
    case 'bookmark':
      if (turn) core.turnLog.bookmark(turn.id, event.bookmark);
      break;
    case 'model':
      if (session.reportedModel !== event.model) records.update(sessionId, { reportedModel: event.model });
      break;
    case 'todos':
      records.update(sessionId, { todos: event.todos });
      break;
    case 'context':
      records.update(sessionId, { context: { used: event.used, max: event.max ?? session.context?.max ?? null } });
      break;
    case 'usage':
      if (event.baseline) ledger.rebase(sessionId, event.counters);
      else ledger.report(sessionId, turn?.id, event.counters);
      break;
    case 'rate_windows':
      for (const hook of core.hooks.rateWindows) hook(session.providerId, event.windows);
      break;
    default:
      if (!turn) break;
      watchEvent(core, turn, event);
      recordInTurn(core, turn, event);
  }
}

/** The hub's side of one agent. Once the agent is no longer `current`, it may still report, and may do nothing. */
export function createPort(core: Core, sessionId: string, current: () => boolean): AgentPort {
  const { store, records, runner, gate, pool } = core;
  const { model, effort, mode, approval } = records.row(sessionId);
  const lastSettings: TurnSettings = { model, effort, mode, approval };
  let lastTurn: Turn | undefined;
  /** An agent that is being closed must not reach a turn that has started on its successor. */
  const ownTurn = () => {
    const turn = runner.turnOf(sessionId);
    if (current()) lastTurn = turn;
    return turn === lastTurn ? turn : undefined;
  };
  const inTurn = async <T>(request: (turn: Turn) => Promise<T>): Promise<T | Denial> => {
    const turn = ownTurn();
    if (!turn || turn.signal.aborted) return NO_TURN;
    return request(turn).catch((error: unknown) => ({
      type: 'deny',
      reason: `Crewdeck failed: ${messageOf(storageTrouble(error) ?? error)}`,
    }));
  };

  return {
    emit(event) {
      const turn = ownTurn();
      if (turn) turn.heardAt = core.clock.now();
      try {
        if (event.type === 'exited') {
          if (current()) void pool.park(sessionId);
        } else if (event.type === 'tool_output') {
          turn?.recorder.appendOutput(event);
        } else if (event.type !== 'text' || (event.delta && !turn?.recorder.appendText(event))) {
          store.transaction(() => record(core, sessionId, turn, event));
        }
      } catch (error) {
        reportFault(error);
      }
    },
    settings() {
      const { model, effort, mode, approval } = records.find(sessionId) ?? lastSettings;
      return { model, effort, mode, approval };
    },
    recap: () => (ownTurn() ? core.hooks.recap.flatMap((hook) => hook(sessionId)) : []),
    nearLimit: () => !!records.find(sessionId) && core.hooks.nearLimit.some((hook) => hook(sessionId)),
    gate: (request) => inTurn((turn) => gate.check(turn, request)),
    async callTool(name, input) {
      const result = await inTurn((turn) => core.tools.call(records.row(sessionId), name, input, turn.signal));
      return 'reason' in result ? { text: result.reason, isError: true } : result;
    },
    ask: (questions, signal) => inTurn((turn) => gate.ask(turn, questions, signal)),
    proposePlan: (plan, signal) => inTurn((turn) => gate.proposePlan(turn, plan, signal)),
  };
}
