import { memo } from 'react';
import { CopyButton } from '../../ui/copy-button.tsx';
import { CodeLine, useHighlight } from './highlight.tsx';
import { languageOf } from './languages.ts';

export const CodeBlock = memo(({ code, label }: { code: string; label: string }) => {
  const tokens = useHighlight(code, languageOf(label));
  const lines = code.split('\n');
  const coloured = lines.slice(0, tokens.length).map((text, index) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: a line is known by its number
    <CodeLine key={index} text={index < lines.length - 1 ? `${text}\n` : text} tokens={tokens[index]} />
  ));
  return (
    <div className="overflow-hidden rounded-lg border bg-sunken">
      <div className="flex items-center justify-between border-b pl-3 text-muted text-xs">
        <span className="truncate">{label || 'text'}</span>
        <CopyButton label="Copy code" text={code} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre tabIndex={0} className="overflow-x-auto px-3 py-2 text-xs leading-5">
        {coloured}
        {lines.slice(tokens.length).join('\n')}
      </pre>
    </div>
  );
});
