import { Download, FileText, X } from 'lucide-react';
import { useState } from 'react';
import type { Attachment } from '../../contract/index.ts';
import { act, useOperation } from '../data/api.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { cx } from '../ui/classes.ts';
import { Dialog } from '../ui/dialog.tsx';
import { bytesOf, saveFile } from '../ui/download.ts';
import { formatBytes } from './format.ts';

async function download(id: string) {
  const file = await act('attachment.read', { id });
  if (file) saveFile(file.name, bytesOf(file.base64));
}

/** The hub gives an image type only to PNG, JPEG, GIF and WebP, by their content. */
function Picture({ attachment: { id, name, mediaType }, small }: { attachment: Attachment; small: boolean }) {
  const { data } = useOperation('attachment.read', { id }, { staleTime: 'static', gcTime: 30_000 });
  const [enlarged, setEnlarged] = useState(false);
  const src = data && `data:${mediaType};base64,${data.base64}`;
  return (
    <>
      <button
        type="button"
        title={name}
        aria-label={`View ${name}`}
        className={cx('shrink-0 overflow-hidden rounded-md bg-sunken', small ? 'size-9' : 'h-24 w-32')}
        onClick={() => setEnlarged(true)}
      >
        {src && <img src={src} alt={name} className="size-full object-cover" />}
      </button>
      {enlarged && (
        <Dialog wide title={name} onClose={() => setEnlarged(false)}>
          <img src={src} alt={name} className="mx-auto mb-3 max-h-[64dvh] rounded-md" />
          <Button icon={Download} onClick={() => download(id)}>
            Download
          </Button>
        </Dialog>
      )}
    </>
  );
}

export function Attachments({ list, onRemove }: { list: Attachment[]; onRemove?(attachment: Attachment): void }) {
  if (list.length === 0) return null;
  return (
    <ul aria-label="Attachments" className="flex flex-wrap items-start gap-1.5 text-xs">
      {list.map((attachment) => (
        <li key={attachment.id} className="flex max-w-56 items-center rounded-md border bg-surface">
          {attachment.mediaType.startsWith('image/') ? (
            <Picture attachment={attachment} small={!!onRemove} />
          ) : (
            <button
              type="button"
              title={`Download ${attachment.name}`}
              className="flex h-9 min-w-0 items-center gap-1.5 rounded-md px-2 hover:bg-hover"
              onClick={() => download(attachment.id)}
            >
              <FileText size={14} aria-hidden className="text-muted" />
              <span className="truncate">{attachment.name}</span>
              <span className="shrink-0 text-muted">{formatBytes(attachment.bytes)}</span>
            </button>
          )}
          {onRemove && <IconButton icon={X} label={`Remove ${attachment.name}`} onClick={() => onRemove(attachment)} />}
        </li>
      ))}
    </ul>
  );
}
