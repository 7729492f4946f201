import { Refusal } from '../contract/index.ts';
import { quoted } from '../text/index.ts';
import { assertAtRest } from './branch.ts';
import type { Context } from './context.ts';

const posix = (word: string) => (/^[\w/.:@+-]+$/.test(word) ? word : quoted(word));
/** PowerShell also takes typographic single quotes for quotes. */
const powerShell = (word: string) => `'${word.replace(/['\u2018-\u201b]/g, '$&$&')}'`;

function commandLine(directory: string, variables: [string, string][], words: string[]): string {
  if (process.platform !== 'win32') {
    const line = [...variables.map(([name, value]) => `${name}=${posix(value)}`), ...words.map(posix)];
    return `cd ${posix(directory)} && ${line.join(' ')}`;
  }
  return [
    `Set-Location -LiteralPath ${powerShell(directory)}`,
    ...variables.map(([name, value]) => `$env:${name} = ${powerShell(value)}`),
    `& ${words.map(powerShell).join(' ')}`,
  ].join('; ');
}

export async function terminalCommand(context: Context, id: string) {
  const { sessions, providers, folders, past } = context;
  const { providerId, folderId, mode } = sessions.get(id);
  const archive = await providers.using(providerId, async (driver) => driver.archive);
  if (!archive) throw new Refusal('conflict', `id: a session of ${providerId} cannot be resumed in a terminal.`, 'id');
  const folder = folders.get(folderId);
  if (folder.connectionId)
    throw new Refusal('conflict', 'id: this session works on another host, which a terminal here would not.', 'id');
  const nativeId = past.nativeIdOf(id);
  if (!nativeId)
    throw new Refusal('conflict', `id: ${providerId} has no conversation to resume yet. Send a message first.`, 'id');
  assertAtRest(context, id);
  // Codex lets one process hold a conversation, and a Claude Code that stayed would miss what the terminal adds.
  await past.park(id);
  past.lend(id);
  const { words, env } = archive.terminal(nativeId, mode === 'act');
  const set = Object.entries(env).filter((pair): pair is [string, string] => !!pair[1]);
  return {
    command: commandLine(folder.path, set, words),
    variables: providers.get(providerId).envNames.filter((name) => !(name in env)),
  };
}
