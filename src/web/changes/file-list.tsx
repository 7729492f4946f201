import {
  Check,
  CircleHelp,
  FileMinus,
  FilePen,
  FilePlus,
  FileSymlink,
  GitCommitHorizontal,
  Terminal,
  Undo2,
  Zap,
} from 'lucide-react';
import { useEffect } from 'react';
import type { ChangeSet, FileChange } from '../../contract/index.ts';
import { act } from '../data/api.ts';
import { ViewLink } from '../shell/view-link.tsx';
import { cx } from '../ui/classes.ts';
import { LineCounts } from './chip.tsx';
import { useViewKeys } from './keys.tsx';
import { useRows } from './rows.ts';

const ROW_PX = matchMedia('(pointer: coarse)').matches ? 36 : 28;
const ICONS = { add: FilePlus, update: FilePen, delete: FileMinus };

/** Without a file, it heads the files of its turn. */
export interface Entry {
  set: ChangeSet;
  file?: FileChange;
  /** From 1. A turn has a path more than once when a hunk of it was reverted, or another wrote to it in between. */
  part?: number;
}

function FileRow({ file, part = 1 }: { file: FileChange; part?: number }) {
  const Icon = file.renamed ? FileSymlink : ICONS[file.op];
  const cut = file.path.lastIndexOf('/');
  const marks = [
    { on: file.collided, label: 'collided', Mark: Zap, tone: 'text-danger' },
    { on: file.attribution === 'uncertain', label: 'uncertain', Mark: CircleHelp, tone: 'text-warn' },
    { on: file.attribution === 'inferred', label: 'inferred', Mark: Terminal, tone: 'text-muted' },
    { on: !!file.commit, label: 'committed', Mark: GitCommitHorizontal, tone: 'text-ok' },
    { on: file.reverted, label: 'reverted', Mark: Undo2, tone: 'text-muted' },
    { on: file.viewed, label: 'viewed', Mark: Check, tone: 'text-accent' },
  ].filter(({ on }) => on);
  return (
    <>
      <Icon size={14} aria-hidden className="text-muted" />
      <span className={cx('min-w-0 flex-1 truncate', file.viewed && 'text-muted')}>
        <span className={cx(file.reverted && 'line-through')}>{file.path.slice(cut + 1)}</span>{' '}
        <span className="text-muted text-xs">
          {[part > 1 && `part ${part}`, file.path.slice(0, Math.max(cut, 0))].filter(Boolean).join(' · ')}
        </span>
      </span>
      {marks.map(({ label, Mark, tone }) => (
        <Mark key={label} size={13} role="img" aria-label={label} className={tone}>
          <title>{label}</title>
        </Mark>
      ))}
      <span className="text-muted text-xs">{file.binary ? 'binary' : <LineCounts {...file} />}</span>
    </>
  );
}

interface Props {
  entries: Entry[];
  selected: number | undefined;
  onSelect(fileId: number): void;
  onEnd?(): unknown;
}

export function FileList({ entries, selected, onSelect, onEnd }: Props) {
  const rows = useRows(entries.length, ROW_PX, (index) => !!entries[index]?.file);
  const { scroller, shown, canvas, place } = rows;
  const at = entries.findIndex(({ file }) => file && file.id === selected);
  const step = (by: number) => rows.focusRow(at + by, by)?.click();
  function markViewed() {
    const file = entries[at]?.file;
    if (!file) return;
    void act('changes.view', { fileIds: [file.id], viewed: !file.viewed });
    if (!file.viewed) step(1);
  }
  useViewKeys(scroller, { 'Shift+J': () => step(1), 'Shift+K': () => step(-1), V: markViewed });
  const atEnd = shown.at(-1)?.index === entries.length - 1;
  useEffect(() => {
    if (atEnd) onEnd?.();
  }, [atEnd, onEnd]);
  const files = shown.flatMap(({ index }) => entries[index]?.file?.id ?? []);
  const entry = files.find((id) => id === selected) ?? files[0];
  return (
    <div
      ref={scroller}
      className="@max-3xl:max-h-32 @3xl:w-72 shrink-0 overflow-y-auto @3xl:border-r @max-3xl:border-b"
    >
      <ul data-roving aria-label="Files" style={canvas} onKeyDown={(event) => rows.onKeyDown(event)?.click()}>
        {shown.map((item) => {
          const { set, file, part } = entries[item.index] as Entry;
          return (
            <li key={file?.id ?? set.id} {...place(item)} aria-posinset={item.index + 1} aria-setsize={entries.length}>
              {file ? (
                <button
                  type="button"
                  data-stop
                  title={file.path}
                  tabIndex={file.id === entry ? 0 : -1}
                  aria-current={file.id === selected}
                  onClick={() => onSelect(file.id)}
                  className="flex h-7 pointer-coarse:h-9 w-full items-center gap-1.5 px-3 text-left hover:bg-sunken aria-[current=true]:bg-accent-soft"
                >
                  <FileRow file={file} part={part} />
                </button>
              ) : (
                <ViewLink
                  view={{ name: 'changeSet', id: set.id }}
                  title={set.prompt}
                  tabIndex={set === entries[at]?.set ? 0 : -1}
                  className="block truncate bg-sunken px-3 font-medium text-muted pointer-coarse:text-xs/9 text-xs/7 hover:text-ink"
                >
                  {set.prompt || 'A turn'}
                </ViewLink>
              )}
            </li>
          );
        })}
      </ul>
    </div>
  );
}
