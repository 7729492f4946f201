import { RequestError } from '@agentclientprotocol/sdk';
import { type Failure, messageOf, oneLine } from '../../contract/index.ts';
import type { TurnOutcome } from '../driver.ts';
import { stringAt } from './fields.ts';
import type { Preset } from './preset.ts';
import { NotInstalled } from './program.ts';

const AUTH_REQUIRED = -32000;
const MESSAGE_CHARS = 1000;

/** Gemini CLI gives the model API's status as the error's code. */
export const needsLogin = (error: unknown) =>
  error instanceof RequestError && ([AUTH_REQUIRED, 401, 403].includes(error.code) || /API key/i.test(error.message));

export const explain = (error: unknown) =>
  oneLine(`${messageOf(error)} ${stringAt(error, 'data', 'details') ?? ''}`, MESSAGE_CHARS);

export function outcomeOf(error: unknown, known: Preset | undefined): TurnOutcome {
  const failed = (cause: Failure['cause'], mend = ''): TurnOutcome => ({
    type: 'failed',
    failure: { cause, message: `${explain(error)} ${mend}`.trim() },
  });
  if (error instanceof NotInstalled) return failed('program', known && `Install it with \`${known.install}\`.`);
  if (needsLogin(error)) return failed('auth', known?.signIn.text ?? "Sign in with the agent's own program.");
  if (!(error instanceof RequestError)) return failed('program');
  return error.code === 429 ? { type: 'rate_limited', retryInMs: null } : failed('model');
}
