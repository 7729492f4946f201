import { memo } from 'react';
import { cx } from '../ui/classes.ts';
import { CodeLine, type Tokens, useHighlight } from './code/highlight.tsx';
import type { Language } from './code/languages.ts';
import { changedRange } from './diff-words.ts';
import type { PatchLine } from './patch.ts';

type Side = 'before' | 'after';

/** Each side is highlighted as the file that it is part of: mixed, an edited comment or string would never close. */
function useSide(lines: PatchLine[], side: Side, language: Language | undefined) {
  const own = lines.filter((line) => line[side] !== undefined);
  const tokens = useHighlight(own.map((line) => line.text).join('\n'), language);
  return new Map(own.map((line, index) => [line, tokens[index]]));
}

export function useTokens(lines: PatchLine[], language: Language | undefined) {
  const before = useSide(lines, 'before', language);
  const after = useSide(lines, 'after', language);
  return (line: PatchLine) => after.get(line) ?? before.get(line);
}

function Part({ text, tokens = [], from, to }: { text: string; tokens?: Tokens; from: number; to: number }) {
  let at = 0;
  const inside = tokens.flatMap(({ content, color }) => {
    const kept = content.slice(Math.max(from - at, 0), Math.max(to - at, 0));
    at += content.length;
    return kept ? { content: kept, color } : [];
  });
  return <CodeLine text={text.slice(from, to)} tokens={inside} />;
}

interface Props {
  line: PatchLine;
  tokens?: Tokens;
  /** The line that it replaces, or that replaces it. */
  partner?: PatchLine;
  /** In a split diff, the one number that it shows. */
  side?: Side;
}

/** Takes its columns from the grid around it: the numbers, the sign and the text. */
export const DiffLine = memo(({ line: { type, text, before, after }, tokens, partner, side }: Props) => {
  if (type === 'hunk' || type === 'note') return <div className="col-span-full bg-sunken px-3 text-muted">{text}</div>;
  const Text = type === 'added' ? 'ins' : type === 'removed' ? 'del' : 'span';
  const changed = partner && changedRange(text, partner.text);
  return (
    <div
      className={cx(
        'col-span-full grid grid-cols-subgrid',
        type === 'added' && 'bg-ok-soft',
        type === 'removed' && 'bg-danger-soft',
      )}
    >
      {side !== 'after' && <span className="select-none pl-2.5 text-right text-muted">{before}</span>}
      {side !== 'before' && <span className="select-none pl-2.5 text-right text-muted">{after}</span>}
      <span aria-hidden className={cx('select-none text-center', type === 'added' ? 'text-ok' : 'text-danger')}>
        {type === 'added' ? '+' : type === 'removed' && '−'}
      </span>
      <Text className="wrap-anywhere whitespace-pre-wrap pr-3 no-underline">
        {changed ? (
          <>
            <Part text={text} tokens={tokens} from={0} to={changed[0]} />
            <mark className={cx('rounded-xs text-ink', type === 'added' ? 'bg-ok/20' : 'bg-danger/20')}>
              {text.slice(...changed)}
            </mark>
            <Part text={text} tokens={tokens} from={changed[1]} to={text.length} />
          </>
        ) : (
          <CodeLine text={text} tokens={tokens} />
        )}
      </Text>
    </div>
  );
});
