import { MessageSquarePlus, TextSearch, Undo2 } from 'lucide-react';
import { type ReactNode, useEffect, useMemo, useRef } from 'react';
import type { ChangeSet, FileChange, Hunk } from '../../contract/index.ts';
import { useStore } from '../data/store.ts';
import { languageOf } from '../transcript/code/languages.ts';
import { DiffLine, useTokens } from '../transcript/diff-line.tsx';
import { pairLines } from '../transcript/diff-words.ts';
import type { PatchLine } from '../transcript/patch.ts';
import { showBlame } from './blame.tsx';
import { CodeRows } from './code-rows.tsx';
import { beginComment, CommentBox, drafts, isOn } from './comments.tsx';
import { type DiffRow, hunkStarts, isRemark, linesOf, splitRows } from './diff-rows.ts';
import { useViewKeys } from './keys.tsx';
import { askToRevert, revert } from './revert.tsx';
import { BLOCK_ROWS, useRows } from './rows.ts';

const LINE_PX = 20;
const hunkButtonClass =
  'flex h-6 shrink-0 items-center gap-1 rounded-md px-1.5 font-medium font-sans hover:bg-hover hover:text-ink';

type TokensOf = ReturnType<typeof useTokens>;

function Block({ rows, path, children }: { rows: DiffRow[]; path: string; children(tokensOf: TokensOf): ReactNode }) {
  const lines = [...new Set(rows.flat())].filter((line) => !!line);
  return children(useTokens(lines, languageOf(path)));
}

const focusLine = (from: HTMLElement) =>
  from.closest('[data-index]')?.querySelector<HTMLElement>('[data-stop]')?.focus();

interface Props {
  set: ChangeSet;
  file: FileChange;
  hunks: Hunk[];
  split: boolean;
  revertible: boolean;
}

export function FileDiff({ set: { id, sessionId, folderId }, file, hunks, split, revertible }: Props) {
  const lines = useMemo(() => linesOf(hunks), [hunks]);
  const partners = useMemo(() => pairLines(lines), [lines]);
  const headings = useMemo(() => lines.filter(({ type }) => type === 'hunk'), [lines]);
  const rows = useMemo(
    () => (split ? splitRows(lines, partners) : lines.map((line): DiffRow => [line])),
    [lines, partners, split],
  );
  const virtual = useRows(rows.length, LINE_PX, (index) => !isRemark(rows[index]));
  const { scroller, place, entry, focusRow } = virtual;
  /** The row of each hunk's first changed line. */
  const starts = useMemo(() => hunkStarts(rows), [rows]);
  const comments = useStore(drafts).filter(({ fileId }) => fileId === file.id);
  const last = hunks.at(-1);
  const digits = last ? String(Math.max(last.oldStart + last.oldLines, last.newStart + last.newLines)).length : 1;
  const number = `calc(${digits}ch + 0.75rem)`;
  const hunkwise = revertible && !file.renamed && hunks.length > 1;
  const hunkAt = (index: number) => ({ id, fileIds: [file.id], hunk: { index, version: file.version } });

  function focusedRow(): number | undefined {
    const row = scroller.current?.querySelector<HTMLElement>('[data-index]:focus-within');
    return row ? Number(row.dataset.index) : undefined;
  }
  function stepHunk(by: 1 | -1): void {
    const at = focusedRow();
    const from = at ?? (entry ?? 0) - by;
    const to = by > 0 ? starts.find((start) => start > from) : starts.findLast((start) => start < from);
    if (to !== undefined) focusRow(to, 1, 'center');
    else if (at === undefined) focusRow(entry ?? 0);
  }
  // The last hunk takes its rows, and so the focus, with it.
  const revertedAt = useRef<number>(undefined);
  useEffect(() => {
    if (revertedAt.current === undefined || revertedAt.current < rows.length) return;
    revertedAt.current = undefined;
    if (document.activeElement === document.body) queueMicrotask(() => focusRow(rows.length - 1, -1));
  });
  function revertFocused(): void {
    const at = focusedRow();
    if (at === undefined || !revertible || file.renamed) return;
    const index = rows.slice(0, at + 1).filter(([line]) => line?.type === 'hunk').length - 1;
    askToRevert(file, hunkwise, (confirmed) => {
      revertedAt.current = at;
      void revert({ ...(hunkwise ? hunkAt(index) : { id, fileIds: [file.id] }), confirmed });
    });
  }
  useViewKeys(scroller, { J: () => stepHunk(1), K: () => stepHunk(-1), R: revertFocused });

  const heading = (line: PatchLine) => (
    <div className="flex h-7 items-center border-y bg-sunken pr-1.5 pl-3 text-muted">
      <span className="mr-auto truncate">{line.text}</span>
      {hunks.length > 1 && (
        <button
          type="button"
          aria-label="Who wrote these lines"
          title="Who wrote these lines"
          className={hunkButtonClass}
          onClick={() => showBlame(folderId, file.path, hunks[headings.indexOf(line)]?.newStart)}
        >
          <TextSearch size={13} aria-hidden />
        </button>
      )}
      {hunkwise && (
        <button
          type="button"
          className={hunkButtonClass}
          onClick={({ detail }) => detail < 2 && revert(hunkAt(headings.indexOf(line)))}
        >
          <Undo2 size={12} aria-hidden />
          Revert hunk
        </button>
      )}
    </div>
  );

  const cell = (line: PatchLine | undefined, tokensOf: TokensOf, isEntry: boolean, side?: 'before' | 'after') => {
    if (!line) return <div className="bg-sunken" />;
    if (line.type === 'hunk') return heading(line);
    const commentable = line.type !== 'note' && !(side === 'before' && line.type === 'context');
    return (
      <div
        className="group relative grid outline-accent -outline-offset-1 has-focus-visible:outline"
        style={{ gridTemplateColumns: `${number} ${side ? '' : number} 1.5rem minmax(0, 1fr)` }}
      >
        <DiffLine line={line} tokens={tokensOf(line)} partner={partners.get(line)} side={side} />
        {commentable && (
          <button
            type="button"
            data-stop
            tabIndex={isEntry ? 0 : -1}
            aria-label={`Comment on ${line.after ? `line ${line.after}` : `old line ${line.before}`}`}
            onClick={() => beginComment({ sessionId, fileId: file.id, path: file.path }, line)}
            className="absolute top-0 left-0 flex h-5 justify-end opacity-0 outline-none focus-visible:opacity-100 group-hover:opacity-100"
            style={{ width: `calc(${side ? 1 : 2} * ${number} + 1.4rem)` }}
          >
            <MessageSquarePlus size={20} aria-hidden className="rounded bg-accent-fill p-[3px] text-on-accent" />
          </button>
        )}
      </div>
    );
  };

  const drawn = (row: DiffRow, tokensOf: TokensOf, isEntry: boolean) => (
    <>
      {row.length === 1 ? (
        cell(row[0], tokensOf, isEntry)
      ) : (
        <div className="grid grid-cols-2 divide-x">
          {cell(row[0], tokensOf, isEntry, 'before')}
          {cell(row[1], tokensOf, isEntry, 'after')}
        </div>
      )}
      {comments
        .filter((draft) => row.some((line) => line && isOn(draft, line)))
        .map((draft) => (
          <div key={draft.side} className="border-y bg-sunken px-3 py-2">
            <CommentBox draft={draft} onLeave={focusLine} />
          </div>
        ))}
    </>
  );

  return (
    <CodeRows label="Diff" rows={virtual} className="-mt-px min-h-0 flex-1 text-xs leading-5">
      {(start, items) => (
        <Block rows={rows.slice(start, start + BLOCK_ROWS)} path={file.path}>
          {(tokensOf) =>
            items.map((item) => (
              <div key={item.key} {...place(item)}>
                {drawn(rows[item.index] as DiffRow, tokensOf, item.index === entry)}
              </div>
            ))
          }
        </Block>
      )}
    </CodeRows>
  );
}
