import { keepPreviousData, useQueries } from '@tanstack/react-query';
import { ChevronDown, ChevronRight, File, FileX } from 'lucide-react';
import { type KeyboardEvent, useId, useState } from 'react';
import type { FileEntry } from '../../../contract/index.ts';
import { useRows } from '../../changes/rows.ts';
import { call, useOperation } from '../../data/api.ts';
import { cx } from '../../ui/classes.ts';
import { Mark, type Marks, parentsOf } from './marks.tsx';

const ROW_PX = 28;
const INDENT_PX = 14;

/** A `note` stands in for entries that cannot be shown. */
type Row = { path: string; name: string; depth: number; kind: FileEntry['kind'] | 'note' };

/** Only open directories are fetched, and they are fetched again when the hub says that files have changed. */
function useTreeRows(folder: string, expanded: string[]): Row[] {
  const open = ['', ...expanded.filter((path) => parentsOf(path).every((parent) => expanded.includes(parent)))];
  const listings = useQueries({
    queries: open.map((path) => ({
      queryKey: ['file.list', { folder, path }],
      queryFn: () => call('file.list', { folder, path }),
      staleTime: 0,
    })),
  });
  const listingOf = new Map(open.map((path, index) => [path, listings[index]]));
  function rowsIn(directory: string, depth: number): Row[] {
    const { data, error } = listingOf.get(directory) ?? {};
    const note = (name: string): Row[] => [{ path: `${directory}/`, name, depth, kind: 'note' }];
    if (error) return note(error.message.replace(/^path: /, ''));
    if (!data) return [];
    if (data.entries.length === 0) return note('Empty');
    const rows = data.entries.flatMap(({ name, kind }) => {
      const path = directory ? `${directory}/${name}` : name;
      return [{ path, name, depth, kind }, ...(kind === 'directory' ? rowsIn(path, depth + 1) : [])];
    });
    return data.leftOut > 0 ? [...rows, ...note(`${data.leftOut} more; find them by name`)] : rows;
  }
  return rowsIn('', 0);
}

function useMatchRows(folder: string, query: string): Row[] {
  const options = { enabled: !!query, gcTime: 0, placeholderData: keepPreviousData };
  const { data, error } = useOperation('folder.files', { folder, query }, options);
  if (error || data?.length === 0)
    return [{ path: '/', name: error?.message ?? 'No file matches.', depth: 0, kind: 'note' }];
  return data?.map((path) => ({ path, name: path, depth: 0, kind: 'file' })) ?? [];
}

interface Props {
  folder: string;
  /** Lists the files that match, in place of the tree. */
  query: string;
  expanded: string[];
  selected: string | undefined;
  marks: Marks;
  onToggle(path: string): void;
  onOpen(path: string): void;
}

export function Tree({ folder, query, expanded, selected, marks, onToggle, onOpen }: Props) {
  const [tree, matches] = [useTreeRows(folder, expanded), useMatchRows(folder, query)];
  const rows = query ? matches : tree;
  const { scroller, list, shown, canvas, place } = useRows(rows.length, ROW_PX);
  const [cursor, setCursor] = useState(selected);
  const indexOf = (wanted: string | undefined) => rows.findIndex(({ path }) => path === wanted);
  const at = Math.max(indexOf(cursor), 0);
  const id = useId();

  function activate({ path, kind }: Row): void {
    setCursor(path);
    if (kind === 'directory') onToggle(path);
    else if (kind !== 'note') onOpen(path);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const row = rows[at];
    if (!row || event.altKey || event.metaKey) return;
    const isOpen = expanded.includes(row.path);
    const page = Math.floor(event.currentTarget.clientHeight / ROW_PX) - 1;
    function moveTo(index: number): void {
      if (!rows[index]) return;
      setCursor(rows[index].path);
      list.scrollToIndex(index);
    }
    const action = {
      ArrowDown: () => moveTo(at + 1),
      ArrowUp: () => moveTo(at - 1),
      Home: () => moveTo(0),
      End: () => moveTo(rows.length - 1),
      PageDown: () => moveTo(Math.min(at + page, rows.length - 1)),
      PageUp: () => moveTo(Math.max(at - page, 0)),
      ArrowRight: () => row.kind === 'directory' && (isOpen ? moveTo(at + 1) : activate(row)),
      ArrowLeft: () => (isOpen ? activate(row) : moveTo(indexOf(parentsOf(row.path).at(-1)))),
      Enter: () => activate(row),
      ' ': () => activate(row),
    }[event.key];
    if (action) event.preventDefault();
    action?.();
  }

  return (
    <div
      ref={scroller}
      role="tree"
      data-entry
      aria-label="Files"
      aria-busy={rows.length === 0}
      aria-activedescendant={shown.some(({ index }) => index === at) ? `${id}${at}` : undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
      className="group min-h-0 flex-1 overflow-y-auto p-1 outline-none focus-visible:bg-sunken"
    >
      <div style={canvas}>
        {shown.map((item) => {
          const row = rows[item.index] as Row;
          const { path, name, kind, depth } = row;
          const isOpen = kind === 'directory' ? expanded.includes(path) : undefined;
          const Icon = { directory: isOpen ? ChevronDown : ChevronRight, file: File, other: FileX, note: undefined }[
            kind
          ];
          const [mark, below] = [marks.of.get(path), marks.below.get(path)];
          return (
            // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the tree takes the keys
            <div
              key={item.key}
              {...place(item)}
              id={`${id}${item.index}`}
              role="treeitem"
              aria-level={depth + 1}
              aria-expanded={isOpen}
              aria-selected={path === selected}
              onClick={() => activate(row)}
              className={cx(
                'flex h-7 cursor-default items-center gap-1.5 rounded-md pr-2 outline-accent -outline-offset-2 hover:bg-hover aria-selected:bg-accent-soft max-sm:h-9',
                item.index === at && 'group-focus-visible:outline-2',
              )}
            >
              <span style={{ width: depth * INDENT_PX }} className="shrink-0" />
              {Icon && <Icon size={14} aria-hidden className="text-muted" />}
              <span title={name} className={cx('mr-auto truncate', kind === 'note' && 'text-muted')}>
                {name}
              </span>
              {mark && <Mark brief mark={mark} />}
              {below && !isOpen && <span className="shrink-0 text-accent text-xs">{below} changed</span>}
            </div>
          );
        })}
      </div>
    </div>
  );
}
