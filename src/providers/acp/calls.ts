import { existsSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import type { ToolCallUpdate, ToolKind } from '@agentclientprotocol/sdk';
import type { FileEdit, ToolAction } from '../../contract/index.ts';
import { isInside } from '../../folders/index.ts';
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

const isEmpty = (value: unknown) => value instanceof Object && Object.keys(value).length === 0;

function editsOf(call: ToolCallUpdate, { fitted }: CallFacts, paths: string[], cwd: string): FileEdit[] {
  const shown = diffsOf(call.content).map(({ path: named, oldText, newText }) => {
    const path = resolve(cwd, named);
    // Agents give a new file's old text as empty.
    return { ...describeEdit(path, existsSync(path) ? (oldText ?? '') : null, newText), whole: !fitted };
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
  if (facts.effect) return { kind: 'other', input, effect: facts.effect };
  switch (call.kind) {
    case 'read':
    case 'search':
      return { kind: 'read', paths: paths.length > 0 ? paths : [cwd] };
    case 'edit':
    case 'delete':
    case 'move':
      return { kind: 'write', edits: editsOf(call, facts, paths, cwd) };
    case 'execute': {
      const directory = resolve(cwd, facts.directory ?? stringAt(call.rawInput, 'cwd') ?? '');
      // A title is no command, and must not be judged as one.
      if (!command) return { kind: 'other', input, effect: 'unknown' };
      return { kind: 'command', command, cwd: directory, sandbox: 'none' };
    }
    default:
      return { kind: 'other', input, effect: call.kind === 'fetch' ? 'reads' : 'unknown' };
  }
}

function titleOf({ kind, title }: ToolCallUpdate, action: ToolAction, cwd: string): string {
  if (action.kind === 'command') return action.command;
  const edited = action.kind === 'write' ? action.edits.map(({ path }) => path) : [];
  const paths = action.kind === 'read' && kind === 'read' ? action.paths : edited;
  return paths.map((path) => (isInside(cwd, path) && relative(cwd, path)) || path).join(', ') || (title ?? '');
}

/** Puts all that is known of a call in the gate's terms. */
export function describeCall(call: ToolCallUpdate, facts: CallFacts, cwd: string): ToolRequest & { input: string } {
  const title = call.title ?? '';
  const input = facts.input ?? (call.rawInput === undefined ? '' : JSON.stringify(call.rawInput));
  const action = actionOf(call, facts, input, cwd);
  // A rule can allow a tool by this name, so tools of unknown effect must not share one.
  const isVague = action.kind === 'other' && action.effect === 'unknown';
  const tool = facts.tool ?? ((!isVague && NAMES[call.kind ?? 'other']) || (call.name ?? title));
  return { callId: call.toolCallId, tool, title: titleOf(call, action, cwd), action, input };
}

/** An update holds only what has changed, and agents repeat fields empty. */
export function merge(before: ToolCallUpdate | undefined, update: ToolCallUpdate): ToolCallUpdate {
  const given = Object.entries(update).filter(([, value]) => value !== null && value !== undefined && !isEmpty(value));
  const inputs = [before?.rawInput, update.rawInput];
  const rawInput = inputs.every((input) => input instanceof Object) && Object.assign({}, ...inputs);
  return { ...before, ...Object.fromEntries(given), ...(rawInput && { rawInput }), toolCallId: update.toolCallId };
}
