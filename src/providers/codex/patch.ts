import { readFile, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { FileEdit } from '../../contract/index.ts';
import { describeEdit } from '../edits.ts';
import type { FileChange } from './protocol.ts';

const PREVIEW_BYTES = 8 * 1024 * 1024;
/** Codex trims Unicode white space from these lines, which includes U+0085. */
const HEADER = /^[\s\u0085]*\*\*\* (Add File|Update File|Delete File|Move to): (.*?)[\s\u0085]*$/s;
const HEREDOC = /^apply_patch <<'(\w+)'\n(\*\*\* Begin Patch\n[\s\S]*\n\*\*\* End Patch)\n\1\n?$/;

/** The patch in a command that does nothing but apply it. Codex applies those itself, without a shell. */
export function patchInCommand(command: string): string | undefined {
  const [, delimiter = '', patch] = HEREDOC.exec(command) ?? [];
  return patch?.split('\n').some((line) => line.trim() === delimiter) ? undefined : patch;
}

export async function readText(path: string): Promise<string | null> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats) return null;
  return stats.isFile() && stats.size <= PREVIEW_BYTES ? readFile(path, 'utf8').catch(() => '') : '';
}

/** The old and new lines of each `@@` section. `anchor` is a line that comes before them. */
function chunksOf(body: string[]) {
  return `\n${body.join('\n')}`
    .split(/\n(?=@@)/)
    .filter(Boolean)
    .map((section) => {
      const [head = '', ...lines] = section.split('\n');
      const side = (other: string) => lines.filter((line) => !line.startsWith(other)).map((line) => line.slice(1));
      return { anchor: head.slice(2).trim(), before: side('+'), after: side('-') };
    });
}

function applyChunks(text: string, chunks: ReturnType<typeof chunksOf>): string | undefined {
  let lines = text.replace(/\n$/, '').split('\n');
  let from = 0;
  const find = (wanted: string[]) =>
    lines.findIndex((_, at) => at >= from && wanted.every((line, n) => lines[at + n]?.trim() === line.trim()));
  for (const { anchor, before, after } of chunks) {
    if (anchor) from = Math.max(from, find([anchor]) + 1);
    if (before.length + after.length === 0) continue;
    const at = before.length > 0 ? find(before) : lines.length;
    if (at < 0) return undefined;
    lines = lines.slice(0, at).concat(after, lines.slice(at + before.length));
    from = at + after.length;
  }
  return `${lines.join('\n')}\n`;
}

/** What a patch in Codex's own format would do, before it is applied. */
export function previewPatch(patch: string, cwd: string): Promise<FileEdit[]> {
  const files: { verb: string; path: string; movedTo?: string; body: string[] }[] = [];
  for (const line of patch.split(/\r?\n/)) {
    const [, verb, name = ''] = HEADER.exec(line) ?? [];
    const file = files.at(-1);
    if (verb === 'Move to' && file && !file.movedTo) file.movedTo = resolve(cwd, name);
    else if (verb) files.push({ verb, path: resolve(cwd, name), body: [] });
    else if (!line.startsWith('*** ')) file?.body.push(line);
  }
  const edits = files.map(async ({ verb, path, movedTo, body }): Promise<FileEdit> => {
    const text = await readText(path);
    const moved = movedTo ? { movedTo } : {};
    if (verb === 'Delete File') return { ...describeEdit(path, text ?? '', null), ...moved };
    if (verb === 'Add File') {
      const added = body.filter((line) => line.startsWith('+')).map((line) => `${line.slice(1)}\n`);
      return { ...describeEdit(path, text, added.join('')), ...moved, whole: true };
    }
    const chunks = chunksOf(body.slice(0, body.findLastIndex(Boolean) + 1));
    const changed = text === null ? undefined : applyChunks(text, chunks);
    const side = (name: 'before' | 'after') => `${chunks.flatMap((chunk) => chunk[name]).join('\n')}\n`;
    const [before, after] = changed === undefined ? [side('before'), side('after')] : [text, changed];
    return { ...describeEdit(path, before, after), ...moved };
  });
  return Promise.all(edits);
}

/** Codex's own account of a change. */
export function editOf({ path, kind, diff }: FileChange): FileEdit {
  if (kind.type === 'add') return describeEdit(path, null, diff);
  if (kind.type === 'delete') return describeEdit(path, diff, null);
  const patch = diff.slice(Math.max(0, diff.search(/^@@/m))).replace(/\n\nMoved to: .*$/, '');
  return { path, op: 'update', patch, ...(kind.move_path ? { movedTo: kind.move_path } : {}) };
}
