import { memo } from 'react';
import { CopyButton } from '../../ui/copy-button.tsx';
import { CodeLine, useHighlight } from './highlight.tsx';
import { languageOf } from './languages.ts';

/** While code streams, the browser lays out only the group of lines that grows. */
const GROUP_LINES = 50;

export const CodeBlock = memo(({ code, label }: { code: string; label: string }) => {
  const tokens = useHighlight(code, languageOf(label));
  const lines = code.split('\n');
  const groups = Array.from({ length: Math.ceil(lines.length / GROUP_LINES) }, (_, index) => index * GROUP_LINES);
  return (
    <div className="overflow-hidden rounded-lg border bg-sunken">
      <div className="flex items-center justify-between border-b pl-3 text-muted text-xs">
        <span className="truncate">{label || 'text'}</span>
        <CopyButton label="Copy code" text={code} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre tabIndex={0} className="overflow-x-auto px-3 py-2 text-xs leading-5">
        {groups.map((first) => (
          <div key={first}>
            {lines.slice(first, first + GROUP_LINES).map((text, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: a line is known by its number
              <CodeLine key={index} text={`${text}\n`} tokens={tokens[first + index]} />
            ))}
          </div>
        ))}
      </pre>
    </div>
  );
});
