import { realpath } from 'node:fs/promises';
import { sep } from 'node:path';
import { type Command, Option } from 'commander';
import {
  type ApprovalSetting,
  addressOf,
  approvalSettings,
  type Call,
  type Mode,
  modes,
  Refusal,
  type Session,
} from '../contract/index.ts';
import { wholeNumber } from './action.ts';
import { note } from './output.ts';
import { remotePath, typedPath } from './paths.ts';

export interface SessionFlags {
  title?: string;
  model?: string;
  effort?: string;
  mode?: Mode;
  approval?: ApprovalSetting;
  steps?: number;
}

export interface AgentFlags extends SessionFlags {
  folder: string;
  provider?: string;
}

export const withSessionFlags = (command: Command): Command =>
  command
    .option('--title <title>', "the session's name")
    .option('--model <model>', 'see `crewdeck provider models`')
    .option('--effort <effort>', 'reasoning effort')
    .addOption(new Option('--mode <mode>', 'what the agent may do; a new session starts in act').choices(modes))
    .addOption(
      new Option('--approval <setting>', 'whether it asks first; a new session starts in review').choices(
        approvalSettings,
      ),
    )
    .option('--steps <count>', 'pause and ask after this many tool calls in a turn; 0 for never', wholeNumber);

export const withAgentFlags = (command: Command): Command =>
  withSessionFlags(
    command
      .option('--folder <folder>', "a folder's name, or a path or HOST:PATH, which is registered if it is new", '.')
      .option('--provider <provider>', 'claude (the default), codex, or one that you added'),
  );

export const settingsOf = ({ title, model, effort, mode, approval, steps }: SessionFlags) => ({
  title,
  model,
  effort,
  mode,
  approval,
  stepBudget: steps === 0 ? null : steps,
});

/** The folder that a name or path stands for. With `register`, a new path becomes one. */
export async function findFolder(call: Call, typed: string, register = false) {
  const path = await realpath(typedPath(typed)).catch(() => undefined);
  const folders = await call('folder.list', {});
  const named = folders.find(({ id, name }) => id === typed || name === typed.normalize());
  // Inside a project, a subdirectory often has the project's own name.
  if (named && path && !(path + sep).startsWith(addressOf(named) + sep)) {
    throw new Refusal(
      'invalid',
      `folder: "${typed}" is both the folder ${addressOf(named)} and the directory ${path}. Give the path that you mean.`,
      'folder',
    );
  }
  if (named) return named;
  const remote = path ? undefined : remotePath(typed);
  if (register && remote) return call('folder.add', remote);
  const known = folders.find((folder) => addressOf(folder) === (path ?? typed.replace(/(?<!:)\/$/, '')));
  if (known) return known;
  if (register && path) return call('folder.add', { path });
  throw new Refusal(
    'not_found',
    `folder: "${typed}" is not a registered folder${register ? ' or an existing path' : ''}.`,
    'folder',
  );
}

/** Makes something in the folder that a name or path stands for. A path that is new stays registered only if that works. */
export async function inFolder<T>(call: Call, typed: string, make: (folderId: string) => Promise<T>): Promise<T> {
  const before = await call('folder.list', {});
  const folder = await findFolder(call, typed, true);
  const made = await make(folder.id).catch(async (error: unknown) => {
    if (!before.some(({ id }) => id === folder.id)) await call('folder.remove', { folder: folder.id });
    throw error;
  });
  if (folder.trust === 'unasked' && folder.settings.length > 0) {
    note(
      `${folder.name} has agent settings of its own, which are off. See \`crewdeck folder show\` and \`crewdeck folder trust\`.`,
    );
  }
  return made;
}

export const createSession = (call: Call, flags: AgentFlags): Promise<Session> =>
  inFolder(call, flags.folder, (folder) =>
    call('session.create', { folder, provider: flags.provider, ...settingsOf(flags) }),
  );
