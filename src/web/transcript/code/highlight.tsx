import './colours.css';
import { createElement, memo, type ReactNode, useEffect, useRef, useState } from 'react';
import { type Language, languageOf } from './languages.ts';

export type Tokens = { content: string; color?: string }[];

export interface Job {
  id: number;
  code: string;
  language: Language;
}

export interface Result {
  id: number;
  lines: Tokens[];
}

/** What follows this much stays plain. */
const HIGHLIGHTED_CHARS = 60_000;

const waiting = new Map<number, (lines: Tokens[]) => void>();
let worker: Worker | undefined;
let jobs = 0;

/** Grammars are regular expressions run on an agent's text, so they run where they cannot freeze the page. */
function highlight(code: string, language: Language): Promise<Tokens[]> {
  if (!worker) {
    worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
    worker.addEventListener('message', ({ data }: MessageEvent<Result>) => {
      waiting.get(data.id)?.(data.lines);
      waiting.delete(data.id);
    });
  }
  const id = ++jobs;
  worker.postMessage({ id, code, language } satisfies Job);
  return new Promise((resolve) => waiting.set(id, resolve));
}

/** A line that keeps its tokens is not drawn again. */
const keepIfSame = (old: Tokens | undefined, fresh: Tokens): Tokens =>
  old?.length === fresh.length &&
  old.every(({ content, color }, at) => content === fresh[at]?.content && color === fresh[at].color)
    ? old
    : fresh;

/** The tokens of each line. While `code` grows they lag behind it: one job runs at a time, on the latest text. */
export function useHighlight(code: string, language: Language | undefined): Tokens[] {
  const [lines, setLines] = useState<Tokens[]>([]);
  const queue = useRef(Promise.resolve());
  const start = code.slice(0, HIGHLIGHTED_CHARS);
  useEffect(() => {
    if (!language || !start) return undefined;
    let wanted = true;
    queue.current = queue.current.then(async () => {
      if (!wanted) return;
      const fresh = await highlight(start, language);
      setLines((old) => fresh.map((tokens, index) => keepIfSame(old[index], tokens)));
    });
    return () => {
      wanted = false;
    };
  }, [start, language]);
  return lines;
}

/** Some lines of the file at `path`. */
export function HighlightedBlock(props: { lines: string[]; path: string; children(tokens: Tokens[]): ReactNode }) {
  return props.children(useHighlight(props.lines.join('\n'), languageOf(props.path)));
}

/** Always shows exactly `text`, coloured as far as `tokens` spell it. */
export const CodeLine = memo(({ text, tokens = [] }: { text: string; tokens?: Tokens }) => {
  const known = tokens.map((token) => token.content).join('');
  if (!text.startsWith(known)) return text;
  const spans = tokens.map(({ content, color }) => createElement('span', { style: { color } }, content));
  return createElement('span', null, ...spans, text.slice(known.length));
});
