import { type Item, oneLine, type Todo } from '../contract/index.ts';
import { quote } from '../sessions/index.ts';

const SUMMARY_CHARS = 32_000;
const TEXT_CHARS = 4000;
const LINE_CHARS = 200;
const LISTED_FILES = 40;
const LISTED_CALLS = 12;

export const speakerOf = ({ from }: Extract<Item, { type: 'message' }>): string =>
  from.type === 'agent' ? `Agent ${JSON.stringify(from.title)}` : from.type === 'user' ? 'User' : 'Crewdeck';

function shortened(text: string): string {
  if (text.length <= TEXT_CHARS) return text;
  const cut = `${text.slice(0, TEXT_CHARS / 2)}\n[…]\n${text.slice(-TEXT_CHARS / 2)}`;
  return cut.replace(/\p{Surrogate}/gu, '');
}

/** Indented, so that no text can pass for another speaker's. */
const said = (speaker: string, text: string) => `${speaker}: ${shortened(text.trim()).replaceAll('\n', '\n  ')}`;

function latest(lines: string[], count: number): string[] {
  const more = lines.length > count ? [`(${lines.length - count} earlier ones left out)`] : [];
  return [...more, ...lines.slice(-count)].map((line) => `- ${oneLine(line, LINE_CHARS)}`);
}

/** What was asked and decided, the last calls, and the last words. */
function describeTurn(items: Item[]): string {
  const reply = items.findLast((item) => item.type === 'text');
  const calls = items.flatMap((item) =>
    item.type === 'tool' ? `${item.name}${item.status === 'done' ? '' : ` (${item.status})`}: ${item.title}` : [],
  );
  const asked = items.flatMap((item) => {
    if (item.type === 'decision')
      return said('Put to the user', JSON.stringify({ ...item.request, outcome: item.outcome }));
    if (item.type !== 'message') return [];
    return said(speakerOf(item), [item.text, ...item.attachments.map(({ name }) => `(attached ${name})`)].join('\n'));
  });
  const end = items.find((item) => item.type === 'turn_end');
  return [
    ...asked,
    ...latest(calls, LISTED_CALLS),
    ...(reply?.type === 'text' ? [said('Assistant', reply.text)] : []),
    ...(end && end.status !== 'completed' ? [`(This turn did not finish: ${end.status}.)`] : []),
  ].join('\n');
}

/** The first turn, and as many of the latest as fit. No model is asked, so it works when the provider does not. */
export function summarise(items: Item[], todos: Todo[] = []): string {
  const turns = new Map<string, Item[]>();
  for (const item of items) {
    if (item.parent === null) turns.get(item.turnId)?.push(item) ?? turns.set(item.turnId, [item]);
  }
  const [first, ...rest] = [...turns.values()].map(describeTurn).filter(Boolean);
  if (!first) return '';
  let room = SUMMARY_CHARS - first.length;
  const overflow = rest.findLastIndex((turn) => {
    room -= turn.length;
    return room < 0;
  });
  const leftOut = Math.min(overflow + 1, Math.max(0, rest.length - 1));
  const edited = items.flatMap((item) => (item.type === 'tool' && item.status === 'done' ? item.edits : []));
  const lists = {
    'Files edited': latest([...new Set(edited.map(({ path }) => path))], LISTED_FILES),
    'To-do list': latest(
      todos.map(({ text, status }) => `${text} (${status.replace('_', ' ')})`),
      LISTED_FILES,
    ),
  };
  return [
    first,
    ...(leftOut > 0 ? [`(${leftOut} turns left out)`] : []),
    ...rest.slice(leftOut),
    ...Object.entries(lists).flatMap(([title, lines]) => (lines.length > 0 ? `${title}:\n${lines.join('\n')}` : [])),
  ].join('\n\n');
}

export const handOverNote = (summary: string): string | undefined =>
  summary
    ? `You are taking over a conversation that you have no memory of. This is a record of it, not a new request; the message that follows says what to do. Read a file again before you rely on it.\n\n${quote(summary)}`
    : undefined;
