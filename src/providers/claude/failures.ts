import type { SDKAPIRetryMessage, SDKAssistantMessageError } from '@anthropic-ai/claude-agent-sdk/core';
import type { Failure } from '../../contract/index.ts';
import type { TurnOutcome } from '../driver.ts';

/** The program itself would go on for hours. Its waits double from half a second, so this is about a minute. */
const MAX_ATTEMPTS = 8;
/** Up to this, a wait after the first is the program's own guess and not the API's word. */
const GUESSED_WAIT_MS = 5000;

export const LOGIN_FIX = 'Sign in with `claude auth login`, or give the provider a valid ANTHROPIC_API_KEY.';

export const failed = (cause: Failure['cause'], message: string): TurnOutcome => ({
  type: 'failed',
  failure: { cause, message },
});

/** `said`: the program's words for it. `resetsAt`: in seconds, when a subscription's limit ends. */
export function outcomeOfError(
  error: SDKAssistantMessageError | undefined,
  said: string,
  resetsAt?: number,
): TurnOutcome {
  switch (error) {
    case 'rate_limit':
      return { type: 'rate_limited', retryInMs: resetsAt ? Math.max(resetsAt * 1000 - Date.now(), 1000) : null };
    case 'authentication_failed':
    case 'oauth_org_not_allowed':
      return failed('auth', `Claude has no valid API key or login (${said}). ${LOGIN_FIX}`);
    case 'cloud_credential_error':
      return failed('auth', `The cloud's credentials for Claude were refused (${said}). Renew them, then continue.`);
    case 'billing_error':
    case 'account_on_hold':
      return failed('billing', `Claude cannot bill this account (${said}). Add credit to it, then continue.`);
    case 'model_not_found':
      return failed('model', `${said} Choose another model for this session.`);
    default:
      return failed('model', said);
  }
}

export function describeRetry({ error, error_status }: SDKAPIRetryMessage): string {
  if (error_status === null) return "Claude's API cannot be reached";
  return `Claude's API answered ${error_status} (${error.replaceAll('_', ' ')})`;
}

/** How the turn ends in place of this retry; undefined if it is worth the wait. `renewable`: the login is no fixed key. */
export function outcomeOfRetry(retry: SDKAPIRetryMessage, renewable: boolean): TurnOutcome | undefined {
  const { error, attempt, retry_delay_ms: delay, usage_limit } = retry;
  if (usage_limit) return outcomeOfError('rate_limit', '', usage_limit.resets_at);
  if (error === 'rate_limit') {
    if (attempt > 1) return { type: 'rate_limited', retryInMs: delay > GUESSED_WAIT_MS ? delay : null };
    return delay >= 1000 ? { type: 'rate_limited', retryInMs: delay } : undefined;
  }
  const passing = error === 'overloaded' || error === 'server_error' || error === 'unknown';
  if (!passing) return attempt > 1 || !renewable ? outcomeOfError(error, `status ${retry.error_status}`) : undefined;
  if (attempt < MAX_ATTEMPTS) return undefined;
  const mend = retry.error_status === null ? 'Check the network and ANTHROPIC_BASE_URL' : 'Wait a little';
  return failed('model', `${describeRetry(retry)}, after ${attempt} tries. ${mend}, then continue.`);
}
