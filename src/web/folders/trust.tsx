import { useRef } from 'react';
import type { FolderStatus } from '../../contract/index.ts';
import { PartNotLoaded } from '../changes/parts.tsx';
import { act, useOperation } from '../data/api.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';

export const needsTrust = (folder: FolderStatus) => folder.trust === 'unasked' && folder.settings.length > 0;

/** Closing it without an answer changes nothing. */
export function TrustDialog({ folder, onClose }: { folder: FolderStatus; onClose(): void }) {
  // Never from a cache: the answer is about the files as they are now.
  const list = useOperation('folder.settings', { folder: folder.id }, { gcTime: 0 });
  const files = list.data;
  const safeAnswer = useRef<HTMLButtonElement>(null);

  async function answer(trust: 'trusted' | 'declined') {
    if (await act('folder.update', { folder: folder.id, trust })) onClose();
  }

  return (
    <Dialog wide title={`Trust the agent settings in ${folder.name}?`} initialFocus={safeAnswer} onClose={onClose}>
      <p className="mb-3 text-muted">
        These files can start hooks and MCP servers, which run with your full rights. Agents work here either way;
        without trust they ignore the files. You can change your answer in Settings.
      </p>
      <section
        aria-label="Settings files"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        className="h-[min(20rem,40dvh)] overflow-y-auto rounded-md border"
      >
        <PartNotLoaded what="The files" query={list} />
        {files?.length === 0 && <p className="p-3 text-muted">The folder has no agent settings at present.</p>}
        {files?.map(({ path, text }) => (
          <div key={path} className="font-mono text-xs not-first:border-t">
            <h3 className="sticky top-0 border-b bg-sunken px-3 py-1.5 font-medium">{path}</h3>
            <pre className="whitespace-pre-wrap break-words px-3 py-2">{text}</pre>
          </div>
        ))}
      </section>
      <div className="mt-4 flex justify-end gap-2">
        <Button ref={safeAnswer} onClick={() => answer('declined')}>
          Ignore them
        </Button>
        <Button variant="primary" disabled={!files} onClick={() => answer('trusted')}>
          Trust folder
        </Button>
      </div>
    </Dialog>
  );
}
