import { text as readAll } from 'node:stream/consumers';
import { type Command, InvalidArgumentError } from 'commander';
import type { Call } from '../contract/index.ts';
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
export const textArgument = (value: string): Promise<string> =>
  value === '-' ? readAll(process.stdin) : Promise.resolve(value);

export function wholeNumber(value: string): number {
  if (!/^\s*\d+\s*$/.test(value)) throw new InvalidArgumentError('Expected a whole number.');
  return Number(value);
}

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];
