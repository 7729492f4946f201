import type { SlashCommand } from '../../contract/index.ts';

/** What is being completed: the text from `start` to the caret. */
export interface Trigger {
  kind: 'file' | 'command' | 'chat';
  start: number;
  query: string;
}

/** A slash counts only at the start of a message, `@` and `#` at the start of a word. `@"` lets a query hold spaces. */
export function triggerAt(text: string, caret: number): Trigger | undefined {
  const before = text.slice(Math.max(0, caret - 200), caret);
  if (before.length === caret && /^\/[^\s/]*$/.test(before))
    return { kind: 'command', start: 0, query: before.slice(1) };
  // `#12` is more likely an issue than a chat.
  const chat = /(?<=^|[\s(])#(?![\d#])\S*$/.exec(before)?.[0];
  if (chat) return { kind: 'chat', start: caret - chat.length, query: chat.slice(1) };
  const mention = /(?<=^|[\s(])@(?:"([^"\n]*)|([^\s"]*))$/.exec(before);
  return mention
    ? { kind: 'file', start: caret - mention[0].length, query: mention[1] ?? mention[2] ?? '' }
    : undefined;
}

export const mentionOf = (path: string): string => (/\s/.test(path) ? `@"${path}"` : `@${path}`);

/** Those that start with the query come first, shortest first, so that a name typed in full is the top one. */
export function matchCommands(commands: SlashCommand[], query: string): SlashCommand[] {
  const place = ({ name }: SlashCommand) => name.toLowerCase().indexOf(query.toLowerCase());
  return commands
    .filter((command) => place(command) >= 0)
    .sort((a, b) => (query ? place(a) - place(b) || a.name.length - b.name.length : a.name.localeCompare(b.name)));
}
