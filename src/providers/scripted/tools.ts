import { once } from 'node:events';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { Output } from '../../contract/index.ts';
import { type AgentPort, OWN_TOOL_PREFIX, type ToolRequest } from '../driver.ts';
import { describeEdit } from '../edits.ts';
import type { Processes } from '../processes.ts';
import type { Step } from './script.ts';

export interface Workshop {
  cwd: string;
  remote?: boolean;
  env: Record<string, string>;
  processes: Processes;
  /** What a session's script remembers, for as long as the hub runs. */
  memory: { from?: string; last?: Record<string, unknown>; gathered?: number };
}

/** A call that is ready for the gate. `perform` throws if the tool fails. */
interface PreparedCall extends Omit<ToolRequest, 'callId'> {
  perform(print: (text: string) => void, signal: AbortSignal): Promise<void>;
}

export type ToolStep = Extract<
  Step,
  { read: string } | { write: string } | { edit: string } | { run: string } | { tool: string } | { call: string }
>;

async function prepareWrite(tool: string, title: string, path: string, change: (before: string | null) => string) {
  const read = () => readFile(path, 'utf8').catch(() => null);
  const before = await read();
  return {
    tool,
    title,
    action: { kind: 'write', edits: [{ ...describeEdit(path, before, change(before)), whole: tool === 'Write' }] },
    async perform() {
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, change(await read()));
    },
  } satisfies PreparedCall;
}

async function fillIn(value: unknown, { from, last }: Workshop['memory'], port: AgentPort): Promise<unknown> {
  if (typeof value !== 'string') return value;
  if (value === '$from') return from;
  if (value.startsWith('$last.')) return last?.[value.slice('$last.'.length)];
  if (!value.startsWith('$chat:')) return value;
  const { agents }: Output<'agent_list'> = JSON.parse((await port.callTool('agent_list', {})).text);
  return agents.find(({ title }) => title === value.slice('$chat:'.length))?.chatId;
}

/** The tool that does a step's work in a remote folder, and its input. */
export function remoteCallOf(step: ToolStep): [string, object] | undefined {
  if ('read' in step) return ['remote_read', { path: step.read }];
  if ('write' in step) return ['remote_write', { path: step.write, content: step.text }];
  if ('edit' in step) return ['remote_edit', { path: step.edit, old_string: step.from, new_string: step.to }];
  if ('run' in step) return ['remote_shell', { command: step.run, description: step.reason }];
  return 'call' in step && step.call.startsWith('remote_') ? [step.call, step.input ?? {}] : undefined;
}

export async function prepareCall(
  step: ToolStep,
  { cwd, env, processes, memory }: Workshop,
  port: AgentPort,
): Promise<PreparedCall> {
  if ('read' in step) {
    const path = resolve(cwd, step.read);
    const perform: PreparedCall['perform'] = async (print) => print(await readFile(path, 'utf8'));
    return { tool: 'Read', title: step.read, action: { kind: 'read', paths: [path] }, perform };
  }
  if ('write' in step) return prepareWrite('Write', step.write, resolve(cwd, step.write), () => step.text);
  if ('edit' in step) {
    return prepareWrite('Edit', step.edit, resolve(cwd, step.edit), (before) => {
      if (!before?.includes(step.from)) throw new Error(`${step.edit} does not contain the text to replace.`);
      return before.replace(step.from, () => step.to);
    });
  }
  if ('call' in step) {
    const fields = Object.entries(step.input ?? {}).map(async ([name, value]) => [
      name,
      await fillIn(value, memory, port),
    ]);
    const filled = Object.fromEntries(await Promise.all(fields));
    const input = JSON.stringify(filled);
    return {
      tool: `${OWN_TOOL_PREFIX}${step.call}`,
      title: input,
      action: { kind: 'other', input, effect: 'unknown' },
      async perform(print) {
        const { text, isError } = await port.callTool(step.call, filled);
        if (isError) throw new Error(text);
        memory.last = JSON.parse(text);
        print(text);
      },
    };
  }
  if ('tool' in step) {
    const action = { kind: 'other', input: step.input, effect: 'unknown' } as const;
    return { tool: step.tool, title: step.input, action, perform: async (print) => print(step.result) };
  }
  return {
    tool: 'Bash',
    title: step.run,
    reason: step.reason,
    action: { kind: 'command', command: step.run, cwd, sandbox: 'none' },
    async perform(print, signal) {
      const child = processes.spawn('bash', ['-c', step.run], { cwd, env });
      child.stdin.end();
      for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', print);
      const [code] = await once(child, 'close', { signal });
      if (code !== 0) throw new Error(`Exit code ${code}`);
    },
  };
}
