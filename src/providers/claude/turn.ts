import type { SDKAssistantMessageError, SDKMessage, SDKResultMessage } from '@anthropic-ai/claude-agent-sdk/core';
import type { TurnOutcome } from '../driver.ts';
import { describeRetry, failed, outcomeOfError, outcomeOfRetry } from './failures.ts';
import type { Narrator } from './narrator.ts';

/**
 * Follows one of the hub's turns to its outcome. A steering message that comes too late to join the program's turn
 * starts another, so this lasts until every message has had its result.
 */
export class Turn {
  readonly outcome: Promise<TurnOutcome>;
  finish!: (outcome: TurnOutcome) => void;
  /** The ids of the messages that the program has and has not answered. */
  readonly unanswered = new Set<string>();
  /** Set once the turn is being cut short. */
  cut: TurnOutcome | undefined;
  private error: SDKAssistantMessageError | undefined;
  private resetsAt: number | undefined;
  private fixedKey = false;

  constructor(
    private readonly narrator: Narrator,
    private readonly interrupt: () => void,
  ) {
    this.outcome = new Promise((resolve) => {
      this.finish = resolve;
    });
  }

  cutShort(outcome: TurnOutcome): void {
    this.cut ??= outcome;
    if (this.unanswered.size > 0) this.interrupt();
    else this.finish(this.cut);
  }

  hear(message: SDKMessage): void {
    if (message.type === 'result') this.conclude(message);
    else if (message.type === 'assistant' && !message.parent_tool_use_id) this.error = message.error;
    else if (message.type === 'rate_limit_event') {
      const { status, resetsAt } = message.rate_limit_info;
      this.resetsAt = status === 'rejected' ? resetsAt : undefined;
    } else if (message.type === 'system' && message.subtype === 'init') {
      this.fixedKey = message.apiKeySource === 'ANTHROPIC_API_KEY';
      // A message that waited in the program outlives an interrupt.
      if (this.cut) this.interrupt();
    } else if (message.type === 'system' && message.subtype === 'api_retry') {
      const instead = outcomeOfRetry(message, !this.fixedKey);
      if (instead) this.cutShort(instead);
      else if (message.attempt === 1) this.narrator.notice('warning', `${describeRetry(message)}. Trying again.`);
    }
  }

  private conclude(result: SDKResultMessage): void {
    const answered = result.user_message_uuids ?? [...this.unanswered];
    if (answered.filter((id) => this.unanswered.delete(id)).length === 0) return;
    const said = result.subtype === 'success' ? result.result : result.errors.join(' ');
    if (result.subtype === 'success' && !result.is_error && result.local_command && said) this.narrator.print(said);
    if (this.unanswered.size > 0) return;
    if (this.cut) this.finish(this.cut);
    else if (!result.is_error) this.finish({ type: 'completed' });
    else if (result.subtype === 'success') this.finish(outcomeOfError(this.error, said, this.resetsAt));
    else this.finish(failed('program', said || `Claude Code ended the turn with ${result.subtype}.`));
  }
}
