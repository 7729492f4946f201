import { text as readAll } from 'node:stream/consumers';
import { type Command, InvalidArgumentError } from 'commander';
import { type Call, Refusal } from '../contract/index.ts';
import { connect } from './connection.ts';
import { print, printJson } from './output.ts';
import { dataDirOf } from './paths.ts';

export interface Globals {
  dataDir?: string;
  json?: boolean;
}

/** A command's result, and how it reads without `--json`. */
export type Result = [value: unknown, readable: string];

export function show({ json }: Globals, [value, readable]: Result): void {
  if (json) printJson(value);
  else if (readable) print(readable);
}

/** Makes a command's action out of a function of the running hub, the command's options and its arguments. */
export function onHub<Options extends object, Args extends unknown[]>(
  work: (call: Call, options: Options & Globals, ...args: Args) => Promise<Result>,
) {
  return async function (this: Command): Promise<void> {
    const options = this.optsWithGlobals<Options & Globals>();
    show(options, await work(connect(dataDirOf(options)).call, options, ...(this.processedArgs as Args)));
  };
}

/** `-` stands for standard input. */
export async function textArgument(value: string): Promise<string> {
  const text = value === '-' ? await readAll(process.stdin) : value;
  if (!text.includes('\0')) return text;
  throw new Refusal('invalid', 'text: standard input is not UTF-8 text. Convert it, or use --attach.', 'text');
}

export function wholeNumber(value: string): number {
  if (!/^\s*\d+\s*$/.test(value)) throw new InvalidArgumentError('Expected a whole number.');
  return Number(value);
}

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** An empty option drops the setting. */
export const orNone = (typed: string | undefined) => (typed === '' ? null : typed);
