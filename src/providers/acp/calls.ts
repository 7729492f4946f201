import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ToolCallUpdate, ToolKind } from '@agentclientprotocol/sdk';
import type { FileEdit, ToolAction } from '../../contract/index.ts';
import type { ToolRequest } from '../driver.ts';
import { describeEdit } from '../edits.ts';
import { diffsOf, stringAt } from './fields.ts';
import type { CallFacts } from './preset.ts';

const NAMES: Partial<Record<ToolKind, string>> = {
  read: 'Read',
  search: 'Grep',
  edit: 'Edit',
  delete: 'Delete',
  move: 'Move',
  execute: 'Bash',
  fetch: 'Fetch',
  think: 'Think',
};

function editsOf(call: ToolCallUpdate, paths: string[], cwd: string): FileEdit[] {
  const shown = diffsOf(call.content).map(({ path: named, oldText, newText }) => {
    const path = resolve(cwd, named);
    // Agents give a new file's old text as empty. A diff does not say whether it will be fitted to the file or replace it.
    return { ...describeEdit(path, existsSync(path) ? (oldText ?? '') : null, newText), whole: true };
  });
  const others = paths
    .filter((path) => !shown.some((edit) => edit.path === path))
    .map((path): FileEdit => {
      const op = call.kind === 'delete' ? 'delete' : existsSync(path) ? 'update' : 'add';
      return { path, op, patch: '', whole: true };
    });
  return [...shown, ...others];
}

function actionOf(call: ToolCallUpdate, facts: CallFacts, input: string, cwd: string): ToolAction {
  const paths = (call.locations ?? []).map(({ path }) => resolve(cwd, path));
  const command = facts.command ?? stringAt(call.rawInput, 'command');
  switch (call.kind) {
    case 'read':
    case 'search':
      return { kind: 'read', paths: paths.length > 0 ? paths : [cwd] };
    case 'edit':
    case 'delete':
    case 'move':
      return { kind: 'write', edits: editsOf(call, paths, cwd) };
    case 'execute': {
      const directory = resolve(cwd, facts.directory ?? stringAt(call.rawInput, 'cwd') ?? '');
      // A title is no command, and must not be judged as one.
      if (!command) return { kind: 'other', input, effect: 'unknown' };
      return { kind: 'command', command, cwd: directory, sandbox: 'none' };
    }
    default:
      return { kind: 'other', input, effect: facts.effect ?? (call.kind === 'fetch' ? 'reads' : 'unknown') };
  }
}

/** Puts all that is known of a call in the gate's terms. */
export function describeCall(call: ToolCallUpdate, facts: CallFacts, cwd: string): ToolRequest & { input: string } {
  const title = call.title ?? '';
  const input = facts.input ?? (call.rawInput === undefined ? title : JSON.stringify(call.rawInput));
  const action = actionOf(call, facts, input, cwd);
  // A rule can allow a tool by this name, so tools of unknown effect must not share one.
  const isVague = action.kind === 'other' && action.effect === 'unknown';
  const tool = facts.tool ?? ((!isVague && NAMES[call.kind ?? 'other']) || (call.name ?? title));
  return { callId: call.toolCallId, tool, title: action.kind === 'command' ? action.command : title, action, input };
}
