import { readFile, stat } from 'node:fs/promises';
import { basename, extname } from 'node:path';
import { type Attachment, type Call, limits, messageOf, Refusal } from '../contract/index.ts';
import { typedPath } from './paths.ts';

export async function readAttachments(paths: string[] = []) {
  const read = async (path: string) => {
    const stats = await stat(path);
    if (stats.isDirectory()) throw new Error(`${path} is a directory, not a file`);
    if (stats.size > limits.attachmentBytes) throw new Error(`${path} is over ${limits.attachmentBytes / 2 ** 20} MiB`);
    // The hub knows images by their content.
    const mediaType = extname(path).toLowerCase() === '.pdf' ? 'application/pdf' : '';
    return { name: basename(path), mediaType, base64: await readFile(path, 'base64') };
  };
  return Promise.all(paths.map(typedPath).map(read)).catch((error: unknown) => {
    throw new Refusal('invalid', `attach: ${messageOf(error)}.`, 'attach');
  });
}

export const upload = (
  call: Call,
  sessionId: string,
  files: Awaited<ReturnType<typeof readAttachments>>,
): Promise<Attachment[]> => Promise.all(files.map((file) => call('attachment.add', { sessionId, ...file })));
