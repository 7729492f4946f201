import { useQuery } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { FileChange } from '../../contract/index.ts';
import { act, call } from '../data/api.ts';
import { formatBytes } from '../transcript/format.ts';
import { Button } from '../ui/button.tsx';
import { bytesOf, saveFile } from '../ui/download.ts';
import { Problem } from '../ui/form.tsx';

type Side = 'before' | 'after';

/** No SVG: opened in a tab of its own, its blob would run scripts as this origin. */
const RASTER = new Map([
  ['jpg', 'image/jpeg'],
  ...['png', 'jpeg', 'gif', 'webp', 'avif', 'bmp'].map((ending) => [ending, `image/${ending}`] as const),
  ['ico', 'image/x-icon'],
]);

export const imageTypeOf = ({ path, binary }: FileChange) =>
  binary ? RASTER.get(path.toLowerCase().split('.').at(-1) ?? '') : undefined;

const sidesOf = ({ op, renamed }: FileChange): Side[] =>
  op === 'update' || renamed ? ['before', 'after'] : [op === 'add' ? 'after' : 'before'];

export function Downloads({ file }: { file: FileChange }) {
  async function download(side: Side) {
    const content = await act('changes.content', { fileId: file.id, side });
    if (content) saveFile(`${side}-${file.path.split('/').at(-1)}`, bytesOf(content.base64 ?? ''));
  }
  return sidesOf(file).map((side) => (
    <Button key={side} icon={Download} onClick={() => download(side)}>
      Download {side}
    </Button>
  ));
}

function Picture({ file, side }: { file: FileChange; side: Side }) {
  const { data: blob, error } = useQuery({
    queryKey: ['picture', file.id, file.version, side],
    gcTime: 0,
    async queryFn() {
      const { base64 } = await call('changes.content', { fileId: file.id, side });
      return new Blob([bytesOf(base64 ?? '')], { type: imageTypeOf(file) });
    },
  });
  const [url, setUrl] = useState<string>();
  const [size, setSize] = useState('');
  useEffect(() => {
    if (!blob) return undefined;
    const made = URL.createObjectURL(blob);
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [blob]);
  return (
    <figure className="flex min-w-0 flex-1 basis-56 flex-col items-start gap-2">
      <figcaption className="text-muted text-xs">
        <span className="mr-2 font-medium text-ink capitalize">{side}</span>
        {[size, blob && formatBytes(blob.size)].filter(Boolean).join(' · ')}
      </figcaption>
      <Problem text={error?.message} />
      {url && (
        <img
          src={url}
          alt={`${file.path} ${side}`}
          onLoad={({ currentTarget }) => setSize(`${currentTarget.naturalWidth} × ${currentTarget.naturalHeight}`)}
          onError={() => setSize('Not an image that this browser can show')}
          className="max-w-full border bg-[repeating-conic-gradient(var(--color-hover)_0_25%,transparent_0_50%)] bg-size-[16px_16px]"
        />
      )}
    </figure>
  );
}

export function Pictures({ file }: { file: FileChange }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section aria-label="Images" tabIndex={0} className="flex min-h-0 flex-wrap gap-4 overflow-y-auto p-4">
      {sidesOf(file).map((side) => (
        <Picture key={side} file={file} side={side} />
      ))}
    </section>
  );
}
