import * as z from 'zod';
import { id, mutation, name, query } from './define.ts';
import type { FileContent, FileListing, FileMark, Preview, PreviewOffer, PreviewRoute, Terminal } from './workbench.ts';

/** Exactly as it is named, from the folder's root, which is the empty path. */
const inFolder = {
  folder: id,
  path: z
    .string()
    .max(4096)
    .regex(/^[^\0]*$/, 'must not contain a NUL character'),
};
const address = z.string().trim().min(1, 'must not be empty').max(2000);

export const workbenchOperations = {
  'terminal.list': query<Terminal[]>('List the terminals, oldest first')({}),
  'terminal.open': mutation<Terminal>("Start the user's shell in a folder")({ folder: id, title: name.optional() }),
  'terminal.rename': mutation<Terminal>('Rename a terminal')({ id, title: name }),
  'terminal.type': mutation<null>('Type into a terminal; "\\r" is Enter')({ id, text: z.string().max(1_000_000) }),
  'terminal.read': query<{ text: string }>("Read a terminal's scrollback and screen as plain text")({ id }),
  'terminal.close': mutation<null>('End a terminal and all that was started in it')({ id }),

  'file.list': query<FileListing>('List a directory of a folder')(inFolder),
  'file.version': query<{ version: string }>('Get a text that changes whenever a file does')(inFolder),
  'file.read': query<FileContent>('Read a file of a folder')(inFolder),
  'file.marks': query<FileMark[]>("Say which agent changed or holds each of a folder's files")({ folder: id }),

  'preview.list': query<Preview[]>('List the previews')({}),
  'preview.offers': query<PreviewOffer[]>('List the local addresses that terminals and tasks have printed')({}),
  'preview.add': mutation<Preview>("Preview a port or a local address of a folder's machine")({ folder: id, address }),
  'preview.update': mutation<Preview>("Change a preview's address")({ id, address }),
  'preview.reach': mutation<PreviewRoute>('Try a preview, forwarding it first if its folder is remote')({ id }),
  'preview.remove': mutation<null>('Remove a preview; its server goes on')({ id }),
};
