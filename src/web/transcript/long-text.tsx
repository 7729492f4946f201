import { createElement, type ReactNode, useState } from 'react';
import { formatTokens } from '../../contract/index.ts';
import { Button } from '../ui/button.tsx';
import { CopyButton } from '../ui/copy-button.tsx';

/** Up to 8,000 characters, ending with a line where there is one. */
const PIECE = /[\s\S]{1,8000}(?:\n|$)|[\s\S]{1,8000}/gu;

/** Text as it is. The browser lays out only those pieces of a long one that are in view. */
export function PlainText({ text }: { text: string }) {
  const pieces = text.match(PIECE) ?? [];
  const className =
    pieces.length > 1 ? '[contain-intrinsic-block-size:auto_100lh] [content-visibility:auto]' : undefined;
  return (
    <div className="wrap-anywhere whitespace-pre-wrap normal-nums">
      {pieces.map((piece, key) => createElement('div', { key, className }, piece))}
    </div>
  );
}

/** Shows `preview` in place of `children`, which hold all of `text`, until the user asks for them. */
export function Folded({ text, preview, children }: { text: string; preview: ReactNode; children: ReactNode }) {
  const [open, setOpen] = useState(false);
  return (
    <div>
      {open ? children : preview}
      <div className="mt-1.5 flex items-center gap-1 text-sm">
        <Button aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? 'Show less' : `Show all ${formatTokens(text.length)} characters`}
        </Button>
        <CopyButton label="Copy all" text={text} />
      </div>
    </div>
  );
}

export function LongText({ text }: { text: string }) {
  const start = text.slice(0, 1200).split('\n', 14).join('\n');
  if (text.length - start.length < 200) return <PlainText text={text} />;
  return (
    <Folded text={text} preview={<PlainText text={`${start}…`} />}>
      <PlainText text={text} />
    </Folded>
  );
}
