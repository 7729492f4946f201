import { useMemo, useState } from 'react';
import type { FileEdit } from '../../contract/index.ts';
import { cx } from '../ui/classes.ts';
import { CodeLine, type Tokens, useHighlight } from './code/highlight.tsx';
import { type Language, languageOf } from './code/languages.ts';
import { type PatchLine, parsePatch, relativeTo } from './patch.ts';

const FIRST_LINES = 24;
const MORE_LINES = 1000;
const OPS = { add: 'new file', delete: 'deleted', update: '' };

/** Each side is highlighted as the file that it is part of: mixed, an edited comment or string would never close. */
function useSide(lines: PatchLine[], side: 'before' | 'after', language: Language | undefined) {
  const own = lines.filter((line) => line[side] !== undefined);
  const tokens = useHighlight(own.map((line) => line.text).join('\n'), language);
  return new Map(own.map((line, index) => [line, tokens[index]]));
}

function Line({ line: { type, text, before, after }, tokens }: { line: PatchLine; tokens?: Tokens }) {
  if (type === 'hunk' || type === 'note') return <div className="col-span-full bg-sunken px-3 text-muted">{text}</div>;
  const Text = type === 'added' ? 'ins' : type === 'removed' ? 'del' : 'span';
  return (
    <div
      className={cx(
        'col-span-full grid grid-cols-subgrid',
        type === 'added' && 'bg-ok-soft',
        type === 'removed' && 'bg-danger-soft',
      )}
    >
      <span className="select-none pl-2.5 text-right text-muted">{before}</span>
      <span className="select-none pl-2.5 text-right text-muted">{after}</span>
      <span aria-hidden className={cx('select-none text-center', type === 'added' ? 'text-ok' : 'text-danger')}>
        {type === 'added' ? '+' : type === 'removed' && '−'}
      </span>
      <Text className="wrap-anywhere whitespace-pre-wrap pr-3 no-underline">
        <CodeLine text={text} tokens={tokens} />
      </Text>
    </div>
  );
}

/** `root` is the folder that the path is shown relative to. */
export default function Diff({ edit, root }: { edit: FileEdit; root?: string }) {
  const all = useMemo(() => parsePatch(edit.patch), [edit.patch]);
  const [limit, setLimit] = useState(FIRST_LINES);
  // The line numbers say where the first hunk starts, and a fold of a few lines is not worth a click.
  const lines = all.slice(all[0]?.type === 'hunk' ? 1 : 0, all.length > limit + 6 ? limit + 1 : undefined);
  const hidden = all.length - 1 - (lines.at(-1)?.index ?? all.length);
  const language = languageOf(edit.movedTo ?? edit.path);
  const before = useSide(lines, 'before', language);
  const after = useSide(lines, 'after', language);
  const count = (type: PatchLine['type']) => all.filter((line) => line.type === type).length;
  const path = [edit.path, edit.movedTo].flatMap((each) => (each ? relativeTo(root, each) : [])).join(' → ');
  return (
    <figure className="overflow-hidden rounded-lg border bg-surface text-xs leading-5">
      <figcaption className="flex items-baseline gap-2 border-b bg-sunken px-3 py-1 last:border-b-0">
        <span className="wrap-anywhere font-mono">{path}</span>
        <span className="mr-auto shrink-0 text-muted">{OPS[edit.op]}</span>
        <span className="text-ok">+{count('added')}</span>
        <span className="text-danger">−{count('removed')}</span>
      </figcaption>
      {lines.length > 0 && (
        <div className="grid grid-cols-[auto_auto_1.5rem_minmax(0,1fr)] font-mono [tab-size:4]">
          {lines.map((line) => (
            <Line key={line.index} line={line} tokens={after.get(line) ?? before.get(line)} />
          ))}
        </div>
      )}
      {hidden > 0 && (
        <button
          type="button"
          aria-expanded={false}
          className="w-full border-t px-3 py-1 text-left text-muted hover:bg-hover hover:text-ink"
          onClick={() => setLimit(limit + MORE_LINES)}
        >
          {hidden > MORE_LINES + 6 ? `Show ${MORE_LINES} more of ${hidden} lines` : `Show ${hidden} more lines`}
        </button>
      )}
      {edit.truncated && (
        <p className="border-t bg-warn-soft px-3 py-1 text-warn">
          This change is too long to show in full. The lines and the counts leave out its end.
        </p>
      )}
    </figure>
  );
}
