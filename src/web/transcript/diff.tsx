import { useMemo, useState } from 'react';
import type { FileEdit } from '../../contract/index.ts';
import { languageOf } from './code/languages.ts';
import { DiffLine, useTokens } from './diff-line.tsx';
import { pairLines } from './diff-words.ts';
import { type PatchLine, parsePatch, relativeTo } from './patch.ts';

const FIRST_LINES = 24;
const MORE_LINES = 1000;
const OPS = { add: 'new file', delete: 'deleted', update: '' };

/** `root` is the folder that the path is shown relative to. */
export default function Diff({ edit, root }: { edit: FileEdit; root?: string }) {
  const all = useMemo(() => parsePatch(edit.patch), [edit.patch]);
  const [limit, setLimit] = useState(FIRST_LINES);
  // The line numbers say where the first hunk starts, and a fold of a few lines is not worth a click.
  const lines = all.slice(all[0]?.type === 'hunk' ? 1 : 0, all.length > limit + 6 ? limit + 1 : undefined);
  const hidden = all.length - 1 - (lines.at(-1)?.index ?? all.length);
  const tokensOf = useTokens(lines, languageOf(edit.movedTo ?? edit.path));
  const partners = useMemo(() => pairLines(all), [all]);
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
            <DiffLine key={line.index} line={line} tokens={tokensOf(line)} partner={partners.get(line)} />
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
