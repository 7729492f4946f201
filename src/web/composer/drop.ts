import { type DragEvent, useState } from 'react';
import { draftOf } from './draft.ts';

const hasFiles = (event: DragEvent) => event.dataTransfer.types.includes('Files');

/** Makes an element take dropped files for a session's draft. It has `data-dropping` while files hover over it. */
export function useFileDrop(sessionId: string) {
  const [dropping, setDropping] = useState(false);
  return {
    'data-dropping': dropping || undefined,
    onDragOver(event: DragEvent) {
      if (!hasFiles(event)) return;
      event.preventDefault();
      setDropping(true);
    },
    onDragLeave: () => setDropping(false),
    onDrop(event: DragEvent) {
      setDropping(false);
      // A panel takes drops, and so does the composer inside it.
      if (!hasFiles(event) || event.defaultPrevented) return;
      event.preventDefault();
      draftOf(sessionId).attach(event.dataTransfer.files);
    },
  };
}
