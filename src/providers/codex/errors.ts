import { type Failure, oneLine } from '../../contract/index.ts';
import type { TurnOutcome } from '../driver.ts';
import type { TurnError } from './protocol.ts';

const MENDS: Record<Exclude<Failure['cause'], 'folder' | 'program' | 'hub'>, string> = {
  auth: "Run `codex login`, or correct the API key in this provider's environment, then continue.",
  billing: 'Add credit or raise the spending limit of the account, then continue.',
  model: 'Continue to try again, or choose another model.',
};

const kindOf = ({ codexErrorInfo: info }: TurnError) => (typeof info === 'string' ? info : Object.keys(info ?? {})[0]);
const statusOf = ({ codexErrorInfo: info }: TurnError) =>
  typeof info === 'object' ? Object.values(info ?? {})[0]?.httpStatusCode : undefined;

export const describeError = (error: TurnError): string =>
  oneLine(error.additionalDetails ?? error.message, 600).replace(/\.?$/, '.');

export const isAuthError = (error: TurnError): boolean =>
  statusOf(error) === 401 || kindOf(error) === 'unauthorized' || /^Missing environment variable/.test(error.message);

/** `limitResetsAt`: when the subscription's used-up window ends, if it has one. */
export function outcomeOfError(error: TurnError, limitResetsAt: number | undefined): TurnOutcome {
  const kind = kindOf(error) ?? '';
  const fail = (cause: keyof typeof MENDS, lead: string, mend = MENDS[cause]): TurnOutcome => ({
    type: 'failed',
    failure: { cause, message: `${lead}: ${describeError(error)} ${mend}` },
  });
  if (isAuthError(error)) return fail('auth', "Codex's login or API key was refused");
  if (kind === 'usageLimitExceeded' && /try again/i.test(error.message)) {
    const left = (limitResetsAt ?? 0) - Date.now();
    return { type: 'rate_limited', retryInMs: left > 0 ? left : null };
  }
  if (/^usageLimit|SpendLimit/.test(kind) || statusOf(error) === 402)
    return fail('billing', 'The account is out of credit');
  if (kind === 'rateLimitExceeded' || statusOf(error) === 429) return { type: 'rate_limited', retryInMs: null };
  if (kind === 'contextWindowExceeded')
    return fail('model', 'The conversation is too long', 'Send /compact, or start a new session.');
  if (/Connection|Disconnected/.test(kind) && !statusOf(error))
    return fail('model', 'The model API cannot be reached', "Check the network and the API's address, then continue.");
  return fail('model', 'The model request failed');
}
