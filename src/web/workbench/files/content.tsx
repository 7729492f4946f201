import { FileQuestion } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { type FileContent, limits } from '../../../contract/index.ts';
import { clipped } from '../../changes/diff-rows.ts';
import { Notice } from '../../changes/parts.tsx';
import { BLOCK_ROWS, inBlocks, useRows } from '../../changes/rows.ts';
import { CodeLine, HighlightedBlock } from '../../transcript/code/highlight.tsx';
import { formatBytes } from '../../transcript/format.ts';
import { Empty } from '../../ui/empty.tsx';
import { onDemand } from '../../ui/on-demand.tsx';

const Markdown = onDemand(() => import('../../transcript/markdown.tsx'));
const LINE_PX = 20;
/** The keyboard must be able to scroll it. */
const scrolls = { tabIndex: 0, 'aria-label': 'Contents' };

function Code({ path, text }: { path: string; text: string }) {
  const lines = useMemo(
    () =>
      text
        .replace(/\r?\n$/, '')
        .split(/\r?\n/)
        .map(clipped),
    [text],
  );
  const { scroller, shown, canvas, place } = useRows(lines.length, LINE_PX);
  return (
    <section
      ref={scroller}
      {...scrolls}
      className="min-h-0 flex-1 overflow-y-auto py-2 font-mono text-xs/5 [tab-size:4]"
    >
      <div style={canvas}>
        {inBlocks(shown).map(([start, items]) => (
          <HighlightedBlock key={start} lines={lines.slice(start, start + BLOCK_ROWS)} path={path}>
            {(tokens) =>
              items.map((item) => (
                <div key={item.key} {...place(item)} className="flex">
                  <span className="min-w-14 shrink-0 select-none pr-4 text-right text-muted">{item.index + 1}</span>
                  <span className="wrap-anywhere whitespace-pre-wrap pr-3">
                    <CodeLine text={lines[item.index] ?? ''} tokens={tokens[item.index - start]} />
                  </span>
                </div>
              ))
            }
          </HighlightedBlock>
        ))}
      </div>
    </section>
  );
}

const Unshown = ({ title, children }: { title: string; children: ReactNode }) => (
  <Empty icon={FileQuestion} title={title}>
    {children}
  </Empty>
);

/** As an image, and from a data URL that has no origin, an SVG runs no script even when it is opened in a tab. */
function Picture({ path, source }: { path: string; source: string }) {
  const [broken, setBroken] = useState<string>();
  if (broken === source)
    return <Unshown title="This image cannot be shown">Its contents are not what its name says.</Unshown>;
  return (
    <div className="flex min-h-0 flex-1 items-center justify-center bg-sunken p-6">
      <img
        src={source}
        alt={path}
        onError={() => setBroken(source)}
        className="max-h-full max-w-full bg-[repeating-conic-gradient(#8883_0_25%,#0000_0_50%)] bg-size-[16px_16px] object-contain"
      />
    </div>
  );
}

export function Content({ path, content, rendered }: { path: string; content: FileContent; rendered: boolean }) {
  const size = formatBytes(content.size);
  if (content.kind === 'image')
    return <Picture path={path} source={`data:${content.mediaType};base64,${content.base64}`} />;
  if (content.kind !== 'text') {
    return content.kind === 'binary' ? (
      <Unshown title="This is a binary file">It has {size}. Look into it from a terminal.</Unshown>
    ) : (
      <Unshown title="This file is too large to show">
        It has {size}, and the limit is {formatBytes(limits.changedFileBytes)}. Look into it from a terminal.
      </Unshown>
    );
  }
  if (!content.text) return <Unshown title="This file is empty">What is written to it will show here.</Unshown>;
  return (
    <>
      {content.truncated && <Notice>This is only the start of its {size}. See the rest in a terminal.</Notice>}
      {rendered ? (
        <section {...scrolls} className="min-h-0 flex-1 overflow-y-auto">
          <div className="mx-auto max-w-3xl p-6 text-base [&_:is(p,li)]:!whitespace-normal">
            <Markdown text={content.text} />
          </div>
        </section>
      ) : (
        <Code path={path} text={content.text} />
      )}
    </>
  );
}
