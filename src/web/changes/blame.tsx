import { useEffect, useMemo, useState } from 'react';
import type { Blame, ChangeSetSummary } from '../../contract/index.ts';
import { useOperation } from '../data/api.ts';
import { CodeLine, HighlightedBlock } from '../transcript/code/highlight.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Field } from '../ui/form.tsx';
import { CodeRows } from './code-rows.tsx';
import { showDialog } from './dialog-host.tsx';
import { clipped } from './diff-rows.ts';
import { PartNotLoaded } from './parts.tsx';
import { BLOCK_ROWS, stepFocus, useRows } from './rows.ts';
import { openTurn } from './turn-link.ts';

const LINE_PX = 24;

function Lines({ blame, path, line, onLeave }: { blame: Blame; path: string; line: number; onLeave(): void }) {
  const authors = useMemo(() => {
    const sets = new Map(blame.changeSets.map((set) => [set.id, set]));
    const byLine = new Array<ChangeSetSummary | undefined>(blame.lines.length);
    for (const { start, count, changeSetId } of blame.spans)
      byLine.fill(sets.get(changeSetId), start - 1, start - 1 + count);
    return byLine;
  }, [blame]);
  const virtual = useRows(blame.lines.length, LINE_PX, (index) => !!authors[index]);
  const { list, place, entry } = virtual;
  useEffect(() => list.scrollToIndex(Math.max(line - 1, 0), { align: 'start' }), [list, line]);

  function author(index: number) {
    const set = authors[index];
    if (!set) return <span />;
    const leads = set !== authors[index - 1] || index === list.range?.startIndex;
    return (
      <button
        type="button"
        data-stop
        tabIndex={index === entry ? 0 : -1}
        title={`${set.prompt}\n${new Date(set.createdAt).toLocaleString()}`}
        aria-label={`Line ${index + 1}: ${set.author}, ${set.prompt}`}
        onClick={() => {
          onLeave();
          void openTurn(set);
        }}
        className="flex items-start gap-1.5 overflow-hidden border-l-2 border-l-accent bg-accent-soft px-2 text-left font-sans hover:underline"
      >
        {leads && (
          <span className="max-w-full shrink-0 sm:max-w-3/5 truncate font-medium text-accent">{set.author}</span>
        )}
        {leads && <span className="truncate text-muted max-sm:hidden">{set.prompt}</span>}
      </button>
    );
  }

  return (
    <CodeRows label="Lines" rows={virtual} className="max-h-[56dvh] rounded-md border bg-surface text-xs/6">
      {(start, items) => (
        <HighlightedBlock lines={blame.lines.slice(start, start + BLOCK_ROWS).map(clipped)} path={path}>
          {(tokens) =>
            items.map((item) => (
              <div key={item.key} {...place(item)} className="grid grid-cols-[22%_3rem_minmax(0,1fr)]">
                {author(item.index)}
                <span className="select-none pr-3 text-right text-muted">{item.index + 1}</span>
                <span className="wrap-anywhere whitespace-pre-wrap pr-2">
                  <CodeLine text={clipped(blame.lines[item.index] ?? '')} tokens={tokens[item.index - start]} />
                </span>
              </div>
            ))
          }
        </HighlightedBlock>
      )}
    </CodeRows>
  );
}

function Blamed({ folder, ...props }: { folder: string; path: string; line: number; onLeave(): void }) {
  const { data, error, refetch } = useOperation('changes.blame', { folder, path: props.path }, { gcTime: 0 });
  if (!data) return <PartNotLoaded what="The file" query={{ error, refetch }} />;
  return (
    <>
      <p className="text-muted">
        {data.spans.length > 0
          ? 'The file as it is now. A name leads to the turn that wrote the line; a line without one is no agent’s.'
          : 'No recorded turn wrote a line of this file as it is now.'}
      </p>
      <Lines blame={data} {...props} />
    </>
  );
}

function Matches({ folder, query, onPick }: { folder: string; query: string; onPick(path: string): void }) {
  const { data, error, refetch } = useOperation(
    'folder.files',
    { folder, query },
    { gcTime: 0, placeholderData: (old) => old },
  );
  if (data?.length === 0) return <p className="text-muted">No file matches.</p>;
  return (
    <div className="flex max-h-[56dvh] flex-col overflow-y-auto">
      <PartNotLoaded what="The files" query={{ error, refetch }} />
      {data?.map((path) => (
        <button
          key={path}
          type="submit"
          data-stop
          onClick={() => onPick(path)}
          className={'shrink-0 truncate rounded-md px-2 text-left font-mono text-xs/7 hover:bg-hover'}
        >
          {path}
        </button>
      ))}
    </div>
  );
}

function BlameDialog(props: { folder: string; path?: string; line: number; onClose(): void }) {
  const { folder, onClose } = props;
  const [{ text, picked }, setFile] = useState({ text: props.path ?? '', picked: !!props.path });
  return (
    <Dialog wide="code" title="Who wrote each line" onClose={onClose}>
      <form
        className="flex flex-col gap-3"
        onKeyDown={picked ? undefined : stepFocus}
        onSubmit={(event) => event.preventDefault()}
      >
        <Field label="File">
          <input
            data-stop
            maxLength={200}
            placeholder="Part of a path"
            value={text}
            onChange={({ target }) => setFile({ text: target.value, picked: false })}
          />
        </Field>
        {picked ? (
          <Blamed folder={folder} path={text} line={text === props.path ? props.line : 1} onLeave={onClose} />
        ) : (
          <Matches folder={folder} query={text} onPick={(path) => setFile({ text: path, picked: true })} />
        )}
      </form>
    </Dialog>
  );
}

export const showBlame = (folder: string, path?: string, line = 1) =>
  showDialog((close) => <BlameDialog folder={folder} path={path} line={line} onClose={close} />);
