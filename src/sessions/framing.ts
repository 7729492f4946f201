import type { Sender } from '../contract/index.ts';
import type { TurnInput } from '../providers/index.ts';

type AgentSender = Extract<Sender, { type: 'agent' }>;

/** The tag in which a program, and the hub through it, speaks to the model. */
const defuse = (text: string) => text.replace(/<(?=\s*\/?\s*system-reminder)/gi, '&lt;');

/** In a Markdown fence that nothing in the text can close. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** An agent's or a command's words for a model. */
export const quote = (text: string): string => fenced(defuse(text));

/** The same for a title, within a line. */
export const quoteName = (name: string): string => defuse(JSON.stringify(name));

const WORDING: Record<AgentSender['kind'], [what: string, advice: string]> = {
  delegation: ['Work from the agent', 'When it is done, or cannot be, report to that agent with agent_send.'],
  report: ['A report from the agent', 'It needs no answer.'],
  message: ['A message from the agent', 'It expects no report.'],
  prompt: ['Work from your parent, the agent', 'Your final message goes to it as your result, so make that complete.'],
  result: ['The result of your subagent', 'It needs no answer.'],
};

/** A message as its agent gets it. */
export function frame(from: Sender, words: string): Pick<TurnInput, 'text' | 'relayed'> {
  if (from.type === 'user') return { text: words };
  if (from.type === 'outside') {
    const heading = `A message from the outside program ${quoteName(from.name)}, not from the user:`;
    return { text: `${heading}\n\n${quote(words)}\n\nIt can read your final message.`, relayed: { words } };
  }
  if (from.type === 'hub') return { text: words, relayed: { words } };
  const { title, sessionId, kind } = from;
  const [what, advice] = WORDING[kind];
  const heading = `${what} ${quoteName(title)} (chatId ${sessionId}), not from the user:`;
  return { text: `${heading}\n\n${quote(words)}\n\n${advice}`, relayed: { words, sessionId } };
}
