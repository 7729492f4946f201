import { extname } from 'node:path';
import type { FileContent } from '../../contract/index.ts';

const SHOWN_BYTES = 1024 * 1024;
/** As much as git looks at for a NUL. */
const SNIFFED_BYTES = 8000;

const IMAGES = new Map([
  ...['png', 'jpeg', 'gif', 'webp', 'avif', 'bmp'].map((name) => [`.${name}`, `image/${name}`] as const),
  ['.jpg', 'image/jpeg'],
  ['.ico', 'image/x-icon'],
  ['.svg', 'image/svg+xml'],
]);

export function contentOf(path: string, data: Buffer): FileContent {
  const size = data.length;
  const mediaType = IMAGES.get(extname(path).toLowerCase());
  if (mediaType) return { kind: 'image', size, mediaType, base64: data.toString('base64') };
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[data.toString('hex', 0, 2)];
  if (!encoding && data.subarray(0, SNIFFED_BYTES).includes(0)) return { kind: 'binary', size };
  const truncated = size > SHOWN_BYTES;
  // As a stream, a character that the cut has split is left out.
  const text = new TextDecoder(encoding).decode(data.subarray(0, SHOWN_BYTES), { stream: truncated });
  return { kind: 'text', size, text, truncated };
}
