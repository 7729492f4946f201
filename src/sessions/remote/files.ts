import { isUtf8 } from 'node:buffer';
import * as z from 'zod';
import type { Found } from '../../changes/index.ts';
import { limits, Refusal } from '../../contract/index.ts';
import { type Content, type Host, isInside } from '../../folders/index.ts';
import { describeEdit } from '../../providers/index.ts';
import { defineTool, fitting, locate, type Place, type Prepared } from './calls.ts';

const READ_LINES = 2000;
const LINE_CHARS = 2000;
const NEW_FILE = 0o100644;

const path = z.string().min(1).describe('Absolute, or relative to the folder');

/** The file that `named` leads to, through symlinks. */
async function load(host: Host, named: string): Promise<Found> {
  const [real, own] = await Promise.all([host.resolve(named), host.stat(named)]);
  const facts = real === named ? own : await host.stat(real);
  if (!facts) return { real, content: null };
  if (facts.kind !== 'file')
    throw new Error(`${named} is ${facts.kind === 'directory' ? 'a directory' : 'not a regular file'}.`);
  if (facts.size > limits.changedFileBytes)
    throw new Error(`${named} is over ${limits.changedFileBytes / 2 ** 20} MiB. Use remote_shell.`);
  return { real, content: await host.read(real, facts) };
}

function textOf(content: Content | null, named: string): string {
  if (!content) throw new Error(`${named} does not exist.`);
  if (content.data.includes(0) || !isUtf8(content.data))
    throw new Error(`${named} is not UTF-8 text. Use remote_shell.`);
  return content.data.toString();
}

export const read = defineTool({
  label: 'Read',
  description:
    'Read a text file on the host. Each line comes after its number and a tab, which are no part of the file.',
  input: z.object({
    path,
    offset: z.int().min(1).default(1).describe('The first line to give'),
    limit: z.int().min(1).default(READ_LINES),
  }),
  prepare({ offset, limit, ...input }, place) {
    const { path, title } = locate(place, input.path);
    return {
      title,
      action: { kind: 'read', paths: [path] },
      async perform(_signal, _print, found) {
        const source = place.sourceOf(path);
        const whole = textOf(((source === place.host && found) || (await load(source, path))).content, path);
        const lines = whole ? whole.replace(/\r?\n$/, '').split(/\r?\n/) : [];
        const wanted = lines
          .slice(offset - 1, offset - 1 + limit)
          .map((line) => (line.length > LINE_CHARS ? `${line.slice(0, LINE_CHARS)}[… cut]` : line));
        const given = fitting(wanted.map((line, index) => `${offset + index}\t${line}`));
        const next = offset + given.length;
        const rest = next <= lines.length ? `\n[The file has ${lines.length} lines. Go on with offset ${next}.]` : '';
        const text = given.length > 0 ? given.join('\n') + rest : `The file has ${lines.length} lines.`;
        return { text, shown: wanted.slice(0, given.length).join('\n') };
      },
    };
  },
});

interface Change {
  whole: boolean;
  /** The new text of a file. Throws if the change does not fit. */
  apply(content: Content | null, path: string): string;
  /** What to show where the file cannot be compared. */
  sketch: [string, string];
}

/** The change is worked out for the preview, and again after the gate, on what the file holds by then. */
async function prepareWrite(place: Place, named: string, { whole, apply, sketch }: Change): Promise<Prepared> {
  const { host, root } = place;
  const { path, title } = locate(place, named);
  async function plan(found?: Found) {
    const { real, content } = found ?? (await load(host, path));
    const text = apply(content, path);
    const edit = describeEdit(path, content?.data.toString() ?? null, text);
    return { real, edit, next: { mode: content?.mode ?? NEW_FILE, data: Buffer.from(text) } };
  }
  const { edit: preview } = await plan().catch(async (error: unknown) => {
    // Why it fails tells something about the file, and one outside the folder is not the agent's to know unasked.
    if (error instanceof Refusal || isInside(root, await host.resolve(path))) throw error;
    return { edit: describeEdit(path, ...sketch) };
  });
  return {
    title,
    action: { kind: 'write', edits: [{ ...preview, whole }] },
    async perform(signal, _print, found) {
      const { real, edit, next } = await plan(found);
      signal.throwIfAborted();
      await host.write(real, next);
      return { text: `${edit.op === 'add' ? 'Created' : 'Updated'} ${path}`, shown: '', edits: [edit] };
    },
  };
}

export const write = defineTool({
  label: 'Write',
  description:
    'Create a file on the host, with its directories, or replace one whole. Read a file before you replace it, and prefer remote_edit for a change.',
  input: z.object({ path, content: z.string() }),
  writes: true,
  prepare: ({ path, content }, place) =>
    prepareWrite(place, path, { whole: true, apply: () => content, sketch: ['', content] }),
});

function replaced(text: string, from: string, to: string, all: boolean): string {
  const crlf = (part: string) => part.replace(/\r?\n/g, '\r\n');
  // The agent reads every line ending as a line feed.
  const [old, next] = text.includes('\r\n') && text.includes(crlf(from)) ? [crlf(from), crlf(to)] : [from, to];
  const parts = text.split(old);
  if (parts.length === 1) throw new Error('old_string is not in the file. Read the file again. Nothing was written.');
  if (parts.length > 2 && !all)
    throw new Error(
      `old_string occurs ${parts.length - 1} times. Give more of the text around it, or set replace_all.`,
    );
  return parts.join(next);
}

export const edit = defineTool({
  label: 'Edit',
  description:
    'Replace exact text in a file on the host. old_string must occur once, unless replace_all is set, and carries no line numbers.',
  input: z.object({
    path,
    old_string: z.string().min(1),
    new_string: z.string(),
    replace_all: z.boolean().default(false),
  }),
  writes: true,
  prepare: ({ path, old_string: from, new_string: to, replace_all: all }, place) =>
    prepareWrite(place, path, {
      whole: false,
      apply: (content, named) => replaced(textOf(content, named), from, to, all),
      sketch: [from, to],
    }),
});

export const remove = defineTool({
  label: 'Delete',
  description: 'Delete one regular file on the host, in a way that the user can revert.',
  input: z.object({ path }),
  writes: true,
  async prepare(input, place) {
    const { host } = place;
    const { path, title } = locate(place, input.path);
    const file = async () => {
      const facts = await host.stat(path);
      return facts?.kind === 'file' ? facts : undefined;
    };
    const facts = await file();
    const content = facts && facts.size <= limits.changedFileBytes ? await host.read(path, facts) : null;
    return {
      title,
      action: { kind: 'write', edits: [describeEdit(path, content?.data.toString() ?? '', null)] },
      async perform() {
        if (!(await file()))
          throw new Error(`${path} is not a regular file. Use remote_shell for a link or a directory.`);
        await host.remove(path);
        return { text: `Deleted ${path}`, shown: '' };
      },
    };
  },
});
