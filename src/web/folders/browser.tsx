import { keepPreviousData } from '@tanstack/react-query';
import { CornerLeftUp, Folder, FolderGit2 } from 'lucide-react';
import { type KeyboardEvent, useRef, useState } from 'react';
import { useOperation } from '../data/api.ts';
import { IconButton } from '../ui/button.tsx';
import { Field } from '../ui/form.tsx';

const SHOWN = 300;

/** Without the quotes that a file manager or a shell puts around a copied path. */
export const unquoted = (typed: string) => typed.trim().replace(/^(["'])(.*)\1$/, '$2');

/** A whole path that is typed or pasted after the `~/` which the field starts with takes its place. */
const restarted = (typed: string) => typed.replace(/^~\/(?=["']?(?:\/|~\/|[a-z]:[/\\]))/i, '');

/** What is typed is a directory to list, and the start of a name in it. */
function splitPath(typed: string) {
  const path = unquoted(typed);
  const cut = Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1;
  return { directory: path.slice(0, cut) || '~/', start: path === '~' ? '' : path.slice(cut).toLowerCase() };
}

interface Props {
  path: string;
  /** The SSH connection whose host is browsed. */
  connection?: string;
  onChange(path: string): void;
}

/** A path field over a list of the directories that it could go on to. */
export function DirectoryBrowser({ path, connection, onChange }: Props) {
  const [hidden, setHidden] = useState(false);
  const root = useRef<HTMLDivElement>(null);
  const { directory, start } = splitPath(path);
  const { data, error, isPlaceholderData } = useOperation(
    'folder.browse',
    { path: directory, connection },
    { placeholderData: keepPreviousData, staleTime: 0 },
  );
  const found = (error ? [] : (data?.directories ?? [])).filter(
    ({ name }) => name.toLowerCase().startsWith(start) && (hidden || start || !name.startsWith('.')),
  );
  const stops = () => [...(root.current?.querySelectorAll<HTMLElement>('[name=path], li button') ?? [])];

  function enter(next: string) {
    onChange(next.replace(/[/\\]?$/, next.startsWith('/') ? '/' : '\\'));
    stops()[0]?.focus();
  }

  function onKeyDown(event: KeyboardEvent<HTMLElement>) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    stops()[stops().indexOf(event.currentTarget) + step]?.focus();
  }

  return (
    <div ref={root} className="flex flex-col gap-2">
      <Field label="Path">
        <input
          name="path"
          required
          autoComplete="off"
          autoCapitalize="off"
          spellCheck={false}
          value={path}
          onChange={(event) => onChange(restarted(event.target.value))}
          onKeyDown={onKeyDown}
          className="font-mono"
        />
      </Field>
      <div className="rounded-md border">
        <div className="flex items-center gap-1 border-b py-0.5 pr-2 pl-0.5 text-muted text-xs">
          <IconButton
            icon={CornerLeftUp}
            label="Parent directory"
            disabled={!data?.parent}
            onClick={() => data?.parent && enter(data.parent)}
          />
          <span className="flex-1 truncate">{data?.path}</span>
          <label className="flex shrink-0 items-center gap-1.5">
            <input type="checkbox" checked={hidden} onChange={(event) => setHidden(event.target.checked)} />
            Show hidden
          </label>
        </div>
        <ul key={data?.path} aria-label="Directories" data-roving className="h-56 overflow-y-auto p-1">
          {found.slice(0, SHOWN).map((entry, index) => {
            const Icon = entry.isRepository ? FolderGit2 : Folder;
            return (
              <li key={entry.path}>
                <button
                  type="button"
                  tabIndex={index ? -1 : 0}
                  onClick={() => enter(entry.path)}
                  onKeyDown={onKeyDown}
                  className="flex h-7 w-full items-center gap-2 rounded-md px-2 hover:bg-hover max-sm:h-9"
                >
                  <Icon size={14} aria-hidden className="text-muted" />
                  <span className="truncate">{entry.name}</span>
                  {entry.isRepository && <span className="ml-auto text-muted text-xs">repository</span>}
                </button>
              </li>
            );
          })}
          <li className="break-words px-2 py-1 text-muted empty:hidden">
            {error?.message}
            {connection && !data && !error && 'Connecting…'}
            {data &&
              !isPlaceholderData &&
              !found.length &&
              (start ? 'No directory starts with that.' : 'No directories in here.')}
            {found.length > SHOWN && `${found.length - SHOWN} more. Type the start of a name.`}
          </li>
        </ul>
      </div>
    </div>
  );
}
