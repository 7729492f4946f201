import { once } from 'node:events';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { type ParsedScript, parse } from 'unbash';
import type { DriverOptions } from '../driver.ts';
import type { UserConfig } from './protocol.ts';

const MAX_PARTS = 16;
const MAX_CHARS = 10_000;

export type Ruling = 'allow' | 'prompt' | 'forbidden' | undefined;
type Node = ParsedScript['commands'][number]['command'];

/** The words of each simple command. Undefined stands for one that does more than its words say. */
function plainCommands(node: Node): (string[] | undefined)[] {
  if (node.type === 'AndOr' || node.type === 'Pipeline') return node.commands.flatMap(plainCommands);
  if (node.type !== 'Command' || !node.name || node.prefix.length > 0) return [undefined];
  const words = [node.name, ...node.suffix].map((word) =>
    word.type === 'Word' && !/[$`]/.test(word.text) ? word.value : undefined,
  );
  return [words.every((word) => word !== undefined) ? words : undefined];
}

/** What the `.rules` files in these directories say about a command line, as Codex itself evaluates them. */
export async function askRules(options: DriverOptions, directories: string[], line: string): Promise<Ruling> {
  const listings = directories.map(async (directory) =>
    (await readdir(directory).catch(() => []))
      .filter((name) => name.endsWith('.rules'))
      .flatMap((name) => ['--rules', join(directory, name)]),
  );
  const flags = (await Promise.all(listings)).flat();
  if (flags.length === 0 || line.length > MAX_CHARS) return undefined;
  const script = parse(line);
  const parts = script.commands.flatMap((statement) => plainCommands(statement.command));
  if (script.errors?.length || parts.length === 0 || parts.length > MAX_PARTS) return undefined;
  const { command, args, env, processes } = options;
  const check = async (words: string[] | undefined): Promise<Ruling> => {
    if (!words) return undefined;
    const child = processes.spawn(command ?? 'codex', [...args, 'execpolicy', 'check', ...flags, '--', ...words], {
      env,
    });
    const [output, [code]] = await Promise.all([text(child.stdout), once(child, 'close'), text(child.stderr)]);
    return code === 0 ? JSON.parse(output).decision : undefined;
  };
  const rulings = await Promise.all(parts.map(check));
  const order = ['forbidden', 'prompt', undefined] as const;
  return order.some((ruling) => rulings.includes(ruling)) ? order.find((ruling) => rulings.includes(ruling)) : 'allow';
}

/** Whether the user's configuration lets an MCP tool, named as in a hook, run unasked. */
export function approvesMcpTool({ mcp_servers = {} }: UserConfig, name: string): boolean {
  const spelled = (word: string) => word.replace(/\W/g, '_');
  const modes = Object.entries(mcp_servers).flatMap(([server, { tools = {}, default_tools_approval_mode }]) => {
    const prefix = `mcp__${spelled(server)}__`;
    if (!spelled(name).startsWith(prefix)) return [];
    const own = Object.entries(tools).find(([tool]) => prefix + spelled(tool) === spelled(name));
    return [own?.[1].approval_mode ?? default_tools_approval_mode];
  });
  return modes.length > 0 && modes.every((mode) => mode === 'approve');
}
