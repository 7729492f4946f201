import { Dialog } from '@base-ui/react/dialog';
import { keepPreviousData } from '@tanstack/react-query';
import { Ellipsis, Search, X } from 'lucide-react';
import { createElement, type KeyboardEvent, useEffect, useId, useRef, useState } from 'react';
import { type HitKind, hitKinds, limits } from '../../contract/index.ts';
import { isComposing } from '../composer/keys.ts';
import { useOperation } from '../data/api.ts';
import { overlay } from '../shell/navigation.ts';
import { IconButton } from '../ui/button.tsx';
import { cx, popupClass } from '../ui/classes.ts';
import { type Entry, entryOf, HIT_GROUPS, useCommands } from './entries.ts';

const FEW = 5;
const close = () => overlay.set(undefined);

/** A few of each kind and a way to more, or many of one kind. */
function useHits(query: string, only: HitKind | undefined, narrow: (kind: HitKind) => void) {
  const asked = query.trim() !== '';
  const { data, error, isPlaceholderData, isPending } = useOperation(
    'search.query',
    { query, kind: only, limit: only ? limits.searchHits : FEW + 1 },
    { enabled: asked, gcTime: 0, placeholderData: keepPreviousData },
  );
  const entries = hitKinds.flatMap((kind): (Entry & { stays?: true })[] => {
    const own = asked && (only ?? kind) === kind ? (data ?? []).filter((hit) => hit.kind === kind).map(entryOf) : [];
    if (only || own.length <= FEW) return own;
    const group = HIT_GROUPS[kind];
    const more = { key: kind, group, icon: Ellipsis, title: `More ${group.toLowerCase()}`, run: () => narrow(kind) };
    return [...own.slice(0, FEW), { ...more, stays: true }];
  });
  return { entries, error, settled: !asked || !(isPlaceholderData || isPending) };
}

function Row({ entry: { icon: Icon, title, aside, excerpt } }: { entry: Entry }) {
  return (
    <>
      <Icon size={15} aria-hidden className="mt-0.5 shrink-0 text-muted" />
      <div className="min-w-0 flex-1">
        <div className="flex items-baseline gap-3">
          <span className="mr-auto truncate font-medium">{title}</span>
          <span className="max-w-1/3 shrink-0 truncate text-muted text-xs">{aside}</span>
        </div>
        {excerpt?.[1] && (
          <p className="wrap-anywhere line-clamp-2 text-muted [&_mark]:rounded-xs [&_mark]:bg-warn-soft [&_mark]:font-medium [&_mark]:text-ink">
            {excerpt.map((part, key) => createElement(key % 2 ? 'mark' : 'span', { key }, part))}
          </p>
        )}
      </div>
    </>
  );
}

export default function Palette() {
  const id = useId();
  const field = useRef<HTMLInputElement>(null);
  const [query, setQuery] = useState('');
  const [only, setOnly] = useState<HitKind>();
  const [chosen, setChosen] = useState<string>();
  /** Enter came before the hits of what was typed. */
  const [eager, setEager] = useState<{ split: boolean }>();
  const commands = useCommands(query);
  const hits = useHits(query, only, setOnly);
  const unique = new Map([...(only ? [] : commands), ...hits.entries].map((entry) => [entry.key, entry]));
  const groups = new Map<string, Entry[]>();
  for (const entry of unique.values()) groups.set(entry.group, [...(groups.get(entry.group) ?? []), entry]);
  const entries = [...groups.values()].flat();
  const place = Math.max(
    0,
    entries.findIndex(({ key }) => key === chosen),
  );
  const active = entries[place];

  function run(entry: Entry, split: boolean): void {
    if (!('stays' in entry)) close();
    entry.run(split ? 'right' : undefined);
  }
  useEffect(() => {
    if (!eager || !(hits.settled || commands.length > 0 || chosen)) return;
    setEager(undefined);
    if (active) run(active, eager.split);
  });

  function onKeyDown(event: KeyboardEvent): void {
    if (isComposing(event)) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      const next = (place + step + entries.length) % entries.length;
      setChosen(entries[next]?.key);
      document.getElementById(`${id}-${next}`)?.scrollIntoView({ block: next === 0 ? 'end' : 'nearest' });
    } else if (event.key === 'Enter') setEager({ split: event.shiftKey });
    else if (event.key === 'Backspace' && only && !query) setOnly(undefined);
    else return;
    event.preventDefault();
  }

  return (
    <Dialog.Root open onOpenChange={(open) => open || close()}>
      <Dialog.Portal>
        <Dialog.Backdrop className="fixed inset-0 z-40 bg-scrim" />
        <Dialog.Popup
          aria-label="Search and commands"
          initialFocus={field}
          className={cx(
            popupClass,
            'fixed inset-x-3 top-[12dvh] z-40 mx-auto flex max-h-[70dvh] max-w-2xl flex-col max-sm:top-3',
          )}
        >
          <div className="flex h-12 shrink-0 items-center gap-2.5 border-b pr-2 pl-4">
            <Search size={15} aria-hidden className="shrink-0 text-muted" />
            {only && (
              <button
                type="button"
                title="Search everything"
                className="flex h-6 items-center gap-1 rounded-md bg-accent-soft px-2 font-medium text-accent"
                onClick={() => setOnly(undefined)}
              >
                {HIT_GROUPS[only]}
                <X size={12} aria-hidden />
              </button>
            )}
            <input
              ref={field}
              role="combobox"
              aria-label="Search or run a command"
              aria-expanded={entries.length > 0}
              aria-controls={id}
              aria-activedescendant={active && `${id}-${place}`}
              placeholder="Search or run a command…"
              maxLength={limits.searchChars}
              autoCapitalize="none"
              spellCheck={false}
              className="min-w-0 flex-1 text-base outline-none! max-sm:text-[16px]"
              value={query}
              onChange={({ target }) => {
                setQuery(target.value);
                setChosen(undefined);
              }}
              onKeyDown={onKeyDown}
            />
            <Dialog.Close render={<IconButton icon={X} label="Close" />} />
          </div>
          <div
            id={id}
            role="listbox"
            aria-label="Results"
            aria-busy={!hits.settled}
            hidden={entries.length === 0}
            tabIndex={-1}
            className="overflow-y-auto p-1.5"
            onMouseDown={(event) => event.preventDefault()}
          >
            {[...groups].map(([group, members]) => (
              // biome-ignore lint/a11y/useSemanticElements: a listbox takes no fieldset
              <div key={group} role="group" aria-label={group}>
                <div aria-hidden className="px-2.5 pt-2 pb-1 font-medium text-muted text-xs">
                  {group}
                </div>
                {members.map((entry) => (
                  // biome-ignore lint/a11y: the field has the focus and takes the keys
                  <div
                    key={entry.key}
                    id={`${id}-${entries.indexOf(entry)}`}
                    role="option"
                    aria-selected={entry === active}
                    className="flex cursor-pointer gap-2.5 rounded-md px-2.5 py-1.5 aria-selected:bg-hover max-sm:py-2.5"
                    onPointerMove={() => setChosen(entry.key)}
                    onClick={({ shiftKey }) => run(entry, shiftKey)}
                  >
                    <Row entry={entry} />
                  </div>
                ))}
              </div>
            ))}
          </div>
          <p
            role="status"
            className={cx('px-4 py-6 text-center empty:hidden', hits.error ? 'text-danger' : 'text-muted')}
          >
            {hits.error
              ? `The search failed. ${hits.error.message}`
              : entries.length === 0 &&
                hits.settled &&
                query.trim() &&
                'Nothing has all these words. Try fewer, or put OR between them.'}
          </p>
          <p className="flex shrink-0 gap-4 border-t px-4 py-1.5 text-muted text-xs max-sm:hidden">
            <span>Enter opens</span>
            <span className="mr-auto">Shift+Enter opens beside</span>
            <span>"quotes" for a phrase</span>
          </p>
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
