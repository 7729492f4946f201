import { relative } from 'node:path';
import type { ToolCall } from '../../contract/index.ts';
import { isInside } from '../../folders/index.ts';
import type { Archive, PastItem, PastTurn, Saved } from '../archive.ts';
import { Host } from './host.ts';
import { endOf } from './items.ts';
import { editOf } from './patch.ts';
import type { SavedItem, SavedThread, SavedTurn } from './protocol.ts';

/** Left to itself, Codex lists only interactive threads of the current model provider. */
const EVERY_THREAD = { sourceKinds: ['cli', 'vscode', 'exec', 'appServer'], modelProviders: [], limit: 100 };

const savedOf = ({ id, name, preview, cwd, updatedAt }: SavedThread): Saved => ({
  id,
  title: name ?? preview,
  path: cwd,
  updatedAt: updatedAt * 1000,
});

function callOf(
  item: SavedItem,
  root: string,
): Pick<ToolCall, 'name' | 'title' | 'kind' | 'input' | 'edits'> | undefined {
  switch (item.type) {
    case 'commandExecution': {
      // The agent's own words are inside a call of the shell.
      const command = /^\S+ -l?c '([^']*)'$/.exec(item.command)?.[1] ?? item.command;
      return { name: 'Bash', title: command, kind: 'command', input: command, edits: [] };
    }
    case 'fileChange': {
      const title = item.changes.map(({ path }) => (isInside(root, path) ? relative(root, path) : path)).join(', ');
      return { name: 'Edit', title, kind: 'write', input: '', edits: item.changes.map(editOf) };
    }
    case 'mcpToolCall': {
      const input = JSON.stringify(item.arguments, null, 2);
      return { name: `mcp__${item.server}__${item.tool}`, title: '', kind: 'other', input, edits: [] };
    }
    case 'webSearch':
      return { name: 'Web search', title: item.query, kind: 'other', input: item.query, edits: [] };
    default:
      return undefined;
  }
}

function itemOf(item: SavedItem, at: number, root: string): PastItem | [] {
  switch (item.type) {
    case 'userMessage':
      return { type: 'message', text: item.content.map(({ type, text }) => text ?? `(${type})`).join('\n\n'), at };
    case 'agentMessage':
    case 'plan':
      return { type: 'text', text: item.text, at };
    case 'reasoning':
      return { type: 'thinking', text: item.summary.join('\n\n'), at };
    case 'contextCompaction':
      return { type: 'compaction', tokensBefore: null, tokensAfter: null, at };
    default: {
      const call = callOf(item, root);
      const { ok, output = '' } = endOf(item);
      return call ? { type: 'tool', ...call, output, status: ok ? 'done' : 'failed', at } : [];
    }
  }
}

function turnOf({ id, items, startedAt }: SavedTurn, { path, updatedAt }: Saved): PastTurn {
  const at = startedAt ? startedAt * 1000 : updatedAt;
  return { end: id, items: items.flatMap((item) => itemOf(item, item.startedAtMs ?? at, path)) };
}

/** A thread names Crewdeck's permission profile, and without that Codex loads it only if it is given a sandbox. */
export const createArchive = (host: Host): Archive => ({
  list: () =>
    host.using(async (server) => {
      const threads: SavedThread[] = [];
      let cursor: string | null = null;
      do {
        const page: { data: SavedThread[]; nextCursor: string | null } = await server.call('thread/list', {
          ...EVERY_THREAD,
          cursor,
        });
        threads.push(...page.data);
        cursor = page.nextCursor;
      } while (cursor);
      return threads.map(savedOf);
    }),
  read: (threadId) =>
    host.using(async (server) => {
      const { thread } = await server.call('thread/read', { threadId, includeTurns: true });
      const saved = savedOf(thread);
      return { ...saved, turns: thread.turns.map((turn) => turnOf(turn, saved)) };
    }),
  async fork(threadId, lastTurnId) {
    // A fork is born loaded, and a loaded thread ignores the configuration that it is resumed with: Crewdeck's hook
    // and sandbox. So it is made on a server of its own, which ends at once.
    const { thread } = await new Host(host.options).using((server) =>
      server.call('thread/fork', {
        threadId,
        lastTurnId,
        sandbox: 'read-only',
        excludeTurns: true,
        deferGoalContinuation: true,
      }),
    );
    return thread.id;
  },
  terminal: (id, writes) => ({
    words: [
      host.options.command ?? 'codex',
      ...host.options.args,
      'resume',
      id,
      '--sandbox',
      writes ? 'workspace-write' : 'read-only',
    ],
    env: { CODEX_HOME: host.options.env.CODEX_HOME },
  }),
});
