import { keepPreviousData } from '@tanstack/react-query';
import { type KeyboardEvent, useEffect, useId, useState } from 'react';
import { chatReference, type Session } from '../../contract/index.ts';
import { useOperation } from '../data/api.ts';
import { board } from '../data/live.ts';
import { cx, popupClass } from '../ui/classes.ts';
import { matchCommands, mentionOf, type Trigger } from './trigger.ts';

interface Option {
  insert: string;
  name: string;
  detail: string;
}

const SHOWN_CHATS = 50;
const AT_HAND = { isPending: false, isPlaceholderData: false, error: null };

/** Listing commands starts the agent's program, so nothing is fetched before the user asks. */
function useOptions({ id, folderId }: Session, trigger: Trigger | undefined) {
  const query = trigger?.query ?? '';
  const files = useOperation(
    'folder.files',
    { folder: folderId, query },
    { enabled: trigger?.kind === 'file', staleTime: 0, gcTime: 0, placeholderData: keepPreviousData },
  );
  const commands = useOperation(
    'session.commands',
    { id },
    { enabled: trigger?.kind === 'command', refetchOnWindowFocus: false },
  );
  if (trigger?.kind === 'chat') {
    const options = (board.get()?.sessions ?? [])
      .filter((other) => other.id !== id && other.title.toLowerCase().includes(query.toLowerCase()))
      .sort((a, b) => b.createdAt - a.createdAt)
      .slice(0, SHOWN_CHATS)
      .map((other) => ({ insert: chatReference(other), name: other.title, detail: other.recent }));
    return { options, source: AT_HAND, label: 'Chats' };
  }
  if (trigger?.kind === 'command') {
    const options = matchCommands(commands.data ?? [], query).map(({ name, argumentHint, description }) => ({
      insert: `/${name}`,
      name: `/${name}`,
      detail: [argumentHint, description].filter(Boolean).join(' · '),
    }));
    return { options, source: commands, label: 'Commands' };
  }
  const options = ((trigger && files.data) || []).map((path) => {
    const cut = path.lastIndexOf('/') + 1;
    return { insert: mentionOf(path), name: path.slice(cut), detail: path.slice(0, cut) };
  });
  return { options, source: files, label: 'Files' };
}

const reveal = (option: HTMLElement | null) => option?.scrollIntoView({ block: 'nearest' });

interface Settings {
  session: Session;
  trigger: Trigger | undefined;
  listClass: string;
  onPick(text: string): void;
}

/** A listbox that a text field steers while the focus stays in the field. */
export function useCompletion({ session, trigger: typed, listClass, onPick }: Settings) {
  const id = useId();
  const [dismissedAt, setDismissedAt] = useState<number>();
  if (!typed && dismissedAt !== undefined) setDismissedAt(undefined);
  const trigger = typed?.start === dismissedAt ? undefined : typed;
  const { options, source, label } = useOptions(session, trigger);
  const [moved, setMoved] = useState({ query: '', index: 0 });
  const active = moved.query === trigger?.query && moved.index < options.length ? moved.index : 0;
  // A pick made before the files for the last keystroke came would take one of the wrong list.
  const [pickWaitsFor, setPickWaitsFor] = useState<string>();
  const pick = (option: Option | undefined) => option && onPick(option.insert);
  const loading = source.isPending || source.isPlaceholderData;
  useEffect(() => {
    if (pickWaitsFor === undefined || loading) return;
    setPickWaitsFor(undefined);
    if (pickWaitsFor === trigger?.query) queueMicrotask(() => pick(options[0]));
  });

  /** True if the key was for the list. */
  function handleKey({ key, shiftKey, ctrlKey, metaKey }: KeyboardEvent): boolean {
    if (!trigger || shiftKey || ctrlKey || metaKey) return false;
    const step = { ArrowDown: 1, ArrowUp: options.length - 1 }[key];
    const picks = key === 'Tab' || key === 'Enter';
    if (key === 'Escape') setDismissedAt(trigger.start);
    else if (picks && loading && trigger.kind === 'file') setPickWaitsFor(trigger.query);
    else if (options.length === 0) return false;
    else if (step !== undefined) setMoved({ query: trigger.query, index: (active + step) % options.length });
    // Enter sends a command that is typed in full.
    else if (picks && !(key === 'Enter' && options[active]?.insert === `/${trigger.query}`)) pick(options[active]);
    else return false;
    return true;
  }

  const list = trigger && (
    <div role="none" className={cx(popupClass, listClass)} onMouseDown={(event) => event.preventDefault()}>
      {options.length === 0 ? (
        <p role="status" className={cx('px-3 py-2', source.error ? 'text-danger' : 'text-muted')}>
          {source.error?.message ?? (loading ? 'Loading…' : `No matching ${label.toLowerCase()}`)}
        </p>
      ) : (
        <div
          id={id}
          role="listbox"
          aria-label={label}
          tabIndex={-1}
          className="max-h-60 scroll-py-1 overflow-y-auto p-1"
        >
          {options.map((option, index) => (
            <div
              key={option.insert}
              id={`${id}-${index}`}
              ref={index === active ? reveal : undefined}
              role="option"
              tabIndex={-1}
              aria-selected={index === active}
              className="flex h-7 cursor-default items-center gap-2 rounded-md px-2 hover:bg-hover aria-selected:bg-accent-soft max-sm:h-9"
              onMouseDown={() => pick(option)}
            >
              <span className="max-w-[70%] shrink-0 truncate font-mono text-xs">{option.name}</span>
              <span className="truncate text-muted text-xs normal-nums">{option.detail}</span>
            </div>
          ))}
        </div>
      )}
    </div>
  );
  const listed = options.length > 0;
  const fieldProps = {
    'aria-autocomplete': 'list',
    'aria-controls': listed ? id : undefined,
    'aria-activedescendant': listed ? `${id}-${active}` : undefined,
  } as const;
  return { list, fieldProps, handleKey };
}
