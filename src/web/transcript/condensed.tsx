import { useCallback, useState } from 'react';
import { useFolder } from '../data/api.ts';
import { useSession } from '../data/live.ts';
import { useStore } from '../data/store.ts';
import { ItemView } from './item.tsx';
import { isBlank } from './rows.ts';
import { useTranscript } from './store.ts';

const SHOWN_ITEMS = 12;

/** The last items, with every step closed. A reversed column scrolls from the bottom, so it follows a stream. */
export default function CondensedTranscript({ sessionId }: { sessionId: string }) {
  const { items, loaded } = useStore(useTranscript(sessionId));
  const root = useFolder(useSession(sessionId)?.folderId ?? '')?.path;
  const [opened, setOpened] = useState<number>();
  const toggle = useCallback((n: number, open: boolean) => setOpened(open ? n : undefined), []);
  const shown = items.filter((item) => item.parent === null && !isBlank(item)).slice(-SHOWN_ITEMS);
  if (items.length === 0) return <p className="py-1 text-muted">{loaded ? 'No messages yet.' : 'Loading…'}</p>;
  return (
    <div
      role="log"
      aria-label="Latest messages"
      aria-live="off"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      className="relative -mx-1.5 flex max-h-80 min-h-0 flex-col-reverse overflow-y-auto px-1.5"
    >
      <div>
        {shown.map((item) => (
          <ItemView key={item.n} item={item} open={item.n === opened} onToggle={toggle} root={root} terse />
        ))}
      </div>
    </div>
  );
}
