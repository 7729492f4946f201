import { resolve } from 'node:path';
import { and, eq, isNull, ne } from 'drizzle-orm';
import { type Blame, type Hunk, type ParsedInput, Refusal } from '../contract/index.ts';
import { isInside } from '../folders/index.ts';
import { among } from '../store/index.ts';
import { formatHunks, hunksOf, lineEdits, splitLines } from '../text/index.ts';
import { gitMode, isBinary, rawText, readWithinLimit, TOO_LARGE, type Transition } from './content.ts';
import type { Context } from './context.ts';
import { fileChanges } from './tables.ts';
import { type FileRow, idsOf, shownPath, summaryOf } from './views.ts';

const QUOTED_CHARS = 300;

const readable = (raw: string) => Buffer.from(raw, 'latin1').toString();

/** A change as it is shown: the added half of a rename starts from the file that it was, and the other half is empty. */
export function shownChange({ blobs, views }: Context, row: FileRow): Transition & { from: string } {
  const own = blobs.load(row);
  if (!row.partnerId) return { ...own, from: row.path };
  if (!own.after) return { ...own, after: own.before, from: row.path };
  const source = blobs.load(views.file(row.partnerId));
  return { ...own, before: source.before, from: source.path };
}

/** Compared as bytes, so that these are the hunks that a revert counts. */
export function hunksOfChange({ before, after }: Transition): Hunk[] {
  if (isBinary(before) || isBinary(after)) return [];
  return hunksOf(rawText(before), rawText(after)).map((hunk) => ({ ...hunk, lines: hunk.lines.map(readable) }));
}

export function describeFile(context: Context, root: string, row: FileRow): string {
  const change = shownChange(context, row);
  const { before, after } = change;
  const quoted = (prefix: string, path: string) => {
    const name = prefix + shownPath(root, path);
    return /["\\\p{Cc}]/u.test(name) ? JSON.stringify(name) : name;
  };
  const [old, next] = [quoted('a/', change.from), quoted('b/', row.path)];
  const [oldMode, newMode] = [before, after].map((version) => version && gitMode(version.mode).toString(8));
  const sides = [before ? old : '/dev/null', after ? next : '/dev/null'];
  const patch = formatHunks(hunksOfChange(change));
  const lines = [
    `diff --git ${old} ${next}`,
    ...(oldMode === newMode
      ? []
      : !oldMode
        ? [`new file mode ${newMode}`]
        : !newMode
          ? [`deleted file mode ${oldMode}`]
          : [`old mode ${oldMode}`, `new mode ${newMode}`]),
    ...(change.from === row.path
      ? []
      : [`rename from ${quoted('', change.from)}`, `rename to ${quoted('', row.path)}`]),
    ...(row.binary && rawText(before) !== rawText(after) ? [`Binary files ${sides.join(' and ')} differ`] : []),
    ...(patch ? [`--- ${sides[0]}`, `+++ ${sides[1]}`] : []),
  ];
  return `${lines.join('\n')}\n${patch}`;
}

/** The changes that stand, in the form that `git apply` reads. */
export function unifiedDiff(context: Context, id: string | string[]): string {
  const sets = context.views.named(id);
  const root = context.folders.get(sets[0].folderId).path;
  const rows = context.views.files(and(among(fileChanges.changeSetId, idsOf(sets)), isNull(fileChanges.revertId)));
  return rows
    .flatMap((row) => (row.partnerId && row.afterHash === null ? [] : describeFile(context, root, row)))
    .join('');
}

export function describeComments(context: Context, { summary, comments }: ParsedInput<'changes.comment'>): string {
  const { views, folders } = context;
  if (!summary && comments.length === 0)
    throw new Refusal('invalid', 'comments: there are none, and no summary.', 'comments');
  const blocks = comments.map(({ fileId, side, line, text }) => {
    const row = views.file(fileId);
    const path = shownPath(folders.get(views.set(row.changeSetId).folderId).path, row.path);
    const quoted = splitLines(rawText(shownChange(context, row)[side]))[line - 1];
    if (quoted === undefined) throw new Refusal('invalid', `comments: ${path} has no line ${line}.`, 'comments');
    const place = side === 'after' ? `line ${line}` : `line ${line} before your change`;
    return `${path}, ${place}:\n> ${readable(quoted).trimEnd().slice(0, QUOTED_CHARS)}\n\n${text}`;
  });
  return ['Review comments on your changes.', summary, ...blocks].filter(Boolean).join('\n\n');
}

/** For each line of `next`, its index in `old`, or undefined if it is new. */
function origins(old: string[], next: string[]): (number | undefined)[] {
  const indexes: (number | undefined)[] = [];
  let at = 0;
  for (const { start, end, lines } of [...lineEdits(old, next), { start: old.length, end: old.length, lines: [] }]) {
    while (at < start) indexes.push(at++);
    indexes.length += lines.length;
    at = end;
  }
  return indexes;
}

/** Follows each line back through the recorded changes, and through whatever happened between them, to the one that added it. */
export async function blame(context: Context, { folder, path: named }: ParsedInput<'changes.blame'>): Promise<Blame> {
  const { folders, views } = context;
  const { host, here } = context.siteOf(folders.get(folder));
  const root = folders.get(folder).path;
  const path = await host.resolve(resolve(root, named));
  const refuse = (problem: string) => new Refusal('invalid', `path: ${named} ${problem}.`, 'path');
  if (!isInside(root, path) || isInside(host.privateDir, path)) throw refuse('is outside the folder');
  const current = await readWithinLimit(host, path);
  if (current === 'too_large') throw refuse(`cannot be shown: ${TOO_LARGE}`);
  if (!current || isBinary(current)) throw refuse(current ? 'is a binary file' : 'is not a file in this folder');

  const lines = splitLines(rawText(current));
  const authors: (string | undefined)[] = [];
  /** The lines that are not accounted for yet: where each is now, and where it is in `text`. */
  let traced = lines.map((_, index) => [index, index] as const);
  let text = lines;
  const stepBack = (old: string[], author?: string) => {
    const indexes = origins(old, text);
    traced = traced.flatMap(([line, at]) => {
      const origin = indexes[at];
      if (origin === undefined) authors[line] = author;
      return origin === undefined ? [] : [[line, origin] as const];
    });
    text = old;
  };
  const historyOf = (file: string) =>
    views.files(
      and(eq(fileChanges.path, file), isNull(fileChanges.revertId), ne(fileChanges.attribution, 'uncertain'), here),
    );
  let history = historyOf(path);
  for (let row = history.pop(); row && traced.length > 0; row = history.pop()) {
    const { before, after, from } = shownChange(context, row);
    stepBack(splitLines(rawText(after)));
    stepBack(splitLines(rawText(before)), row.changeSetId);
    const earlier = Math.min(row.id, row.partnerId ?? row.id);
    if (from !== row.path) history = historyOf(from).filter(({ id }) => id < earlier);
  }

  const spans: Blame['spans'] = [];
  authors.forEach((changeSetId, index) => {
    const last = spans.at(-1);
    if (last && last.changeSetId === changeSetId && last.start + last.count === index + 1) last.count++;
    else if (changeSetId) spans.push({ start: index + 1, count: 1, changeSetId });
  });
  const changeSets = [...new Set(spans.map((span) => span.changeSetId))].map((id) => summaryOf(views.set(id)));
  return { lines: lines.map((line) => readable(line).replace(/\r?\n$/, '')), spans, changeSets };
}

/** A file at a turn's recovery point. The turn's first write may have come before its checkpoint, and knows better. */
export async function recover(
  { views, folders, blobs, siteOf }: Context,
  { id, path: named }: ParsedInput<'changes.recover'>,
): Promise<Buffer> {
  const set = views.ofTurn(id) ?? views.set(id);
  const folder = folders.get(set.folderId);
  const root = folder.path;
  const path = resolve(root, named);
  const [first] = views.files(and(eq(fileChanges.changeSetId, set.id), eq(fileChanges.path, path)));
  if (!first && !set.checkpoint) throw new Refusal('conflict', 'That turn has no recovery point.');
  const data = first
    ? blobs.load(first).before?.data
    : await siteOf(folder)
        .snapshotsOf(root)
        .read(set.checkpoint ?? '', path);
  if (!data) throw new Refusal('not_found', `path: that recovery point has no file ${named}.`, 'path');
  return data;
}
