import { dirname, join } from 'node:path';
import {
  type FileEntry,
  type FileMark,
  type Folder,
  type Handlers,
  limits,
  messageOf,
  Refusal,
} from '../../contract/index.ts';
import { type FileFacts, type Folders, type Host, isInside } from '../../folders/index.ts';
import type { Store } from '../../store/index.ts';
import { contentOf } from './content.ts';
import { createFileWatch } from './watch.ts';

const MAX_ENTRIES = 10_000;

interface Dependencies {
  store: Store;
  folders: Folders;
  marksIn(folder: Folder): Promise<FileMark[]>;
}

/** Where a path leads, through any links. Undefined: out of the folder, or into Crewdeck's own data. */
async function locate(host: Host, folder: Folder, path: string) {
  const real = await host.resolve(join(folder.path, path));
  if (!isInside(folder.path, real) || isInside(host.privateDir, real)) return undefined;
  return { real, facts: await host.stat(real) };
}

export function createFiles({ store, folders, marksIn }: Dependencies) {
  const watch = createFileWatch(store);

  /** Finds what `path` names, watches its place, and words what the system refuses. */
  async function open<T>(
    input: { folder: string; path: string },
    kind: 'file' | 'directory',
    work: (found: { host: Host; folder: Folder; real: string; facts: FileFacts }) => Promise<T> | T,
  ): Promise<T> {
    const folder = folders.get(input.folder);
    const host = folders.hostOf(folder);
    const refuse = (code: Refusal['code'], problem: string) =>
      new Refusal(code, `path: ${input.path || folder.path} ${problem}.`, 'path');
    try {
      const found = await locate(host, folder, input.path);
      if (!found) throw refuse('forbidden', "is outside the folder, or is Crewdeck's own data");
      const { real, facts } = found;
      watch.directory(folder.id, host, facts?.kind === 'directory' ? real : dirname(real));
      if (!facts) throw refuse('not_found', 'does not exist');
      if (facts.kind !== kind) throw refuse('invalid', `is not a ${kind}`);
      return await work({ host, folder, real, facts });
    } catch (error) {
      throw error instanceof Refusal ? error : refuse('conflict', `cannot be read: ${messageOf(error)}`);
    }
  }

  const handlers = {
    'file.list': (input) =>
      open(input, 'directory', async ({ host, folder, real }) => {
        const all = (await host.list(real)).filter(({ name }) => name !== '.git');
        const { compare } = new Intl.Collator('en', { numeric: true });
        all.sort((a, b) => compare(a.name, b.name));
        const entries = await Promise.all(
          all.slice(0, MAX_ENTRIES).map(async ({ name, kind: own }): Promise<FileEntry> => {
            const target =
              own === 'link' && (await locate(host, folder, join(input.path, name)).catch(() => undefined));
            const kind = target ? target.facts?.kind : own;
            return { name, kind: kind === 'file' || kind === 'directory' ? kind : 'other' };
          }),
        );
        entries.sort((a, b) => Number(b.kind === 'directory') - Number(a.kind === 'directory'));
        return { entries, leftOut: all.length - entries.length };
      }),
    'file.version': (input) =>
      open(input, 'file', ({ facts: { size, mtimeMs, ctimeMs } }) => ({ version: `${size}-${mtimeMs}-${ctimeMs}` })),
    'file.read': (input) =>
      open(input, 'file', async ({ host, real, facts }) => {
        const { size } = facts;
        if (size > limits.changedFileBytes) return { kind: 'too_large', size } as const;
        const content = await host.read(real, facts);
        if (!content) throw new Error('it has just been removed');
        return contentOf(input.path, content.data);
      }),
    'file.marks': ({ folder }) => {
      watch.changeSets();
      return marksIn(folders.get(folder));
    },
  } satisfies Partial<Handlers>;

  return { handlers, close: watch.close };
}
