import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { Refusal } from '../contract/index.ts';
import { textArgument } from './action.ts';

/** Asks at the terminal. A `hidden` answer is not echoed. */
export async function prompt(question: string, { hidden = false } = {}): Promise<string> {
  const output = hidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  const reader = createInterface({ input: process.stdin, output, terminal: true, historySize: 0 });
  const closed = new Promise<undefined>((resolve) => reader.once('close', () => resolve(undefined)));
  if (hidden) process.stderr.write(question);
  const answer = await Promise.race([reader.question(question).catch(() => undefined), closed]);
  reader.close();
  if (hidden || answer === undefined) process.stderr.write('\n');
  if (answer === undefined) throw new Refusal('invalid', 'Cancelled.');
  return answer;
}

/** Each is asked for at a terminal, and otherwise is one line of standard input. */
export async function readSecrets<Name extends string>(names: Name[]): Promise<Partial<Record<Name, string>>> {
  const piped = names.length > 0 && !process.stdin.isTTY ? (await textArgument('-')).split(/\r?\n/) : undefined;
  const secrets: Partial<Record<Name, string>> = {};
  for (const [index, name] of names.entries()) {
    secrets[name] = piped ? piped[index] : await prompt(`Enter the ${name}: `, { hidden: true });
    if (!secrets[name]) throw new Refusal('invalid', `${name}: none was given on standard input.`, name);
  }
  return secrets;
}
