import { readFile, stat } from 'node:fs/promises';
import { dirname, isAbsolute, relative } from 'node:path';
import type { FileEdit, Question, Todo, ToolAction } from '../../contract/index.ts';
import { expandHome, fromDirectory, isInside } from '../../folders/index.ts';
import type { ToolRequest } from '../driver.ts';
import { describeEdit } from '../edits.ts';

export type ToolInput = Record<string, unknown>;

export interface ToolUse {
  name: string;
  input: ToolInput;
}

export interface Scene {
  /** The session's folder. */
  root: string;
  /** Where the agent's shell is now. */
  cwd: string;
  sandboxed: boolean;
}

const MAX_COMPARED_BYTES = 16 * 1024 * 1024;
const INSIDE_THE_CONVERSATION = new Set([
  ...['Agent', 'Skill', 'ToolSearch', 'TodoWrite', 'EnterPlanMode', 'ReportFindings', 'SubagentHandback'],
  ...['WaitForMcpServers', 'ListMcpResourcesTool', 'AskUserQuestion', 'ExitPlanMode'],
]);
const FETCHING = new Set(['WebFetch', 'WebSearch', 'ReadMcpResourceTool', 'ReadMcpResourceDirTool']);
const TITLE_FIELDS = ['command', 'url', 'query', 'skill', 'description', 'uri', 'file_path', 'host'];

const text = (value: unknown) => (typeof value === 'string' ? value : '');
const records = (value: unknown): ToolInput[] => (Array.isArray(value) ? value.map(Object) : []);

export const todosOf = (input: ToolInput): Todo[] =>
  records(input.todos).map(({ content, status }) => ({ text: text(content), status: status as Todo['status'] }));

export const questionsOf = (input: ToolInput): Question[] =>
  records(input.questions).map((question) => ({
    text: text(question.question),
    header: text(question.header),
    options: records(question.options).map(({ label, description }) => ({
      label: text(label),
      description: text(description),
    })),
    multiple: question.multiSelect === true,
  }));

export function titleOf({ name, input }: ToolUse): string {
  if (name === 'TodoWrite') {
    const todos = todosOf(input);
    return `${todos.filter(({ status }) => status === 'completed').length} of ${todos.length} done`;
  }
  return [...TITLE_FIELDS.map((field) => input[field]), ...Object.values(input)].map(text).find(Boolean) ?? '';
}

/** Null: there is no such file. One that cannot be compared counts as empty. */
export async function contentOf(path: string): Promise<string | null> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats) return null;
  return stats.isFile() && stats.size <= MAX_COMPARED_BYTES ? readFile(path, 'utf8').catch(() => '') : '';
}

export function editOf({ name, input }: ToolUse, path: string, before: string | null): FileEdit {
  if (name === 'Write') return { ...describeEdit(path, before, text(input.content)), whole: true };
  if (name === 'NotebookEdit') {
    const edit = describeEdit(path, cellOf(before, input), input.edit_mode === 'delete' ? '' : text(input.new_source));
    return { ...edit, op: 'update' };
  }
  const [from, to] = [text(input.old_string), text(input.new_string)];
  // The program matches across line endings, and where it also forgives other differences, the two texts are shown.
  const whole = before?.replaceAll('\r\n', '\n');
  if (!from || !whole?.includes(from)) return describeEdit(path, before === null ? null : from, to);
  return describeEdit(
    path,
    whole,
    input.replace_all ? whole.replaceAll(from, () => to) : whole.replace(from, () => to),
  );
}

/** The source of the notebook cell that an edit replaces or deletes. */
function cellOf(notebook: string | null, { cell_id, edit_mode }: ToolInput): string {
  try {
    const cells = edit_mode === 'insert' ? [] : records(JSON.parse(notebook ?? '').cells);
    const cell = cells.find(({ id }, index) => id === cell_id || `cell-${index}` === cell_id);
    return [cell?.source ?? []].flat().join('');
  } catch {
    return '';
  }
}

/** A call of one of the program's tools, in the gate's terms. */
export async function describeCall(
  use: ToolUse,
  { root, cwd, sandboxed }: Scene,
): Promise<Pick<ToolRequest, 'tool' | 'title' | 'action' | 'reason'>> {
  const { name: tool, input } = use;
  const path = fromDirectory(
    cwd,
    expandHome(text(input.file_path ?? input.notebook_path ?? input.filePath ?? input.path).trim() || cwd),
  );
  const shown = isInside(root, path) ? relative(root, path) || '.' : path;
  switch (tool) {
    case 'Read':
    case 'LSP':
      return { tool, title: shown, action: { kind: 'read', paths: [path] } };
    case 'Grep':
    case 'Glob': {
      const pattern = text(input.pattern);
      const base = dirname(`${pattern.replace(/[*?[{].*/s, '')}x`);
      const paths = tool === 'Glob' ? [isAbsolute(base) ? base : fromDirectory(path, base)] : [path];
      return { tool, title: `${pattern} in ${shown}`, action: { kind: 'read', paths } };
    }
    case 'Write':
    case 'Edit':
    case 'NotebookEdit':
      return { tool, title: shown, action: { kind: 'write', edits: [editOf(use, path, await contentOf(path))] } };
    case 'Bash': {
      const command = text(input.command);
      const action: ToolAction = { kind: 'command', command, cwd, sandbox: sandboxed ? 'workspace' : 'none' };
      return { tool, title: command, action, reason: text(input.description) || undefined };
    }
    default: {
      const effect = INSIDE_THE_CONVERSATION.has(tool) ? 'none' : FETCHING.has(tool) ? 'reads' : 'unknown';
      return { tool, title: titleOf(use), action: { kind: 'other', input: JSON.stringify(input, null, 2), effect } };
    }
  }
}

/** The text in a message's content. */
export function textOf(content: unknown): string {
  if (typeof content === 'string') return content.replace(/<\/?tool_use_error>/g, '');
  return records(content)
    .map((block) => text(block.text) || (block.type ? `(${block.type})` : JSON.stringify(block)))
    .join('\n');
}

/** What a tool's own result shows the user. `edits` are against the file as the tool found it. */
export function describeResult(use: ToolUse, response: unknown): { output: string; edits?: FileEdit[] } {
  if (typeof response === 'string' || Array.isArray(response)) return { output: textOf(response) };
  const result: ToolInput = Object(response);
  switch (use.name) {
    case 'Write':
    case 'Edit': {
      const { filePath, originalFile } = result;
      return { output: '', edits: originalFile ? [editOf(use, text(filePath), text(originalFile))] : undefined };
    }
    case 'NotebookEdit':
    case 'TodoWrite':
    case 'Skill':
      return { output: text(result.result) };
    case 'Bash':
      return { output: result.isImage ? '(image)' : [result.stdout, result.stderr].filter(Boolean).join('\n') };
    case 'Read':
      return { output: result.type === 'text' ? text(Object(result.file).content) : `(${result.type})` };
    default:
      return { output: textOf(result.content ?? result.result ?? result.message) || JSON.stringify(result, null, 2) };
  }
}
