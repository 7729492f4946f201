import type { TurnOutcome } from '../driver.ts';
import type { Conversation } from './conversation.ts';

/** How long a call that was allowed late may go on after the model has finished. Codex gives a command as long. */
const LATE_MS = 10_000;
const LEFT_RUNNING = 'A command was still running when the turn ended, and was stopped.';

/** Waits until the turn, its subagents, its questions and its tool calls are over. Nothing of it runs afterwards. */
export async function settle(talk: Conversation): Promise<TurnOutcome> {
  const { calls, turns, server } = talk;
  const cutShort = () => talk.outcome?.type !== 'completed';
  const waiting = () => talk.openQuestions > 0 || calls.all.some(({ stage }) => stage === 'gating');
  await talk.until(() => turns.size === 0 && (cutShort() || !waiting()));
  await talk.keepUnread();

  const unfinished = () =>
    calls.all.some(({ request, stage, clearedLate }) =>
      stage === 'running' ? clearedLate || request.action.kind !== 'command' : clearedLate || stage === 'gating',
    );
  await talk.until(() => cutShort() || !unfinished(), LATE_MS);

  calls.sweep();
  const left = calls.all;
  const threads = left.length > 0 ? talk.threadIds : [];
  await Promise.all(threads.map((threadId) => server.tell('thread/backgroundTerminals/clean', { threadId })));
  if (!cutShort()) {
    for (const { request } of left) calls.end(request.callId, false);
    if (left.length > 0) talk.port.emit({ type: 'notice', level: 'info', text: LEFT_RUNNING });
  }
  calls.forget();
  await talk.meter.catchUp();
  return talk.outcome ?? { type: 'stopped' };
}
