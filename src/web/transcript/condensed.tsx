import { useCallback, useState } from 'react';
import { useFolder } from '../data/api.ts';
import { useSession } from '../data/live.ts';
import { useStore } from '../data/store.ts';
import { cx } from '../ui/classes.ts';
import { ItemView } from './item.tsx';
import { isBlank } from './rows.ts';
import { useTranscript } from './store.ts';

const SHOWN_ITEMS = 12;

interface Props {
  sessionId: string;
  /** The `n` of a call, to show what its subagent does. */
  parent?: number | null;
  /** It may be as tall as the room that it has. */
  fills?: boolean;
}

/** The last items, with every step closed. A reversed column scrolls from the bottom, so it follows a stream. */
export default function CondensedTranscript({ sessionId, parent = null, fills }: Props) {
  const { items, loaded } = useStore(useTranscript(sessionId));
  const root = useFolder(useSession(sessionId)?.folderId ?? '')?.path;
  const [opened, setOpened] = useState<number>();
  const toggle = useCallback((n: number, open: boolean) => setOpened(open ? n : undefined), []);
  const shown = items.filter((item) => item.parent === parent && !isBlank(item)).slice(-SHOWN_ITEMS);
  if (shown.length === 0) return <p className="py-1 text-muted">{loaded ? 'No messages yet.' : 'Loading…'}</p>;
  return (
    <div
      role="log"
      aria-label="Latest messages"
      aria-live="off"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      className={cx('relative -mx-1.5 flex min-h-0 flex-col-reverse overflow-y-auto px-1.5', !fills && 'max-h-80')}
    >
      <div>
        {shown.map((item) => (
          <ItemView key={item.n} item={item} open={item.n === opened} onToggle={toggle} root={root} terse />
        ))}
      </div>
    </div>
  );
}
