import { limits, type Session } from '../contract/index.ts';
import { quoteName } from '../sessions/index.ts';

/** A session, for a model. */
export const named = ({ id, title }: Pick<Session, 'id' | 'title'>): string => `${quoteName(title)} (chatId ${id})`;

/** The start and the end of a text that is too long. */
export function shorten(text: string, max: number = limits.relayChars): string {
  if (text.length <= max) return text;
  return `${text.slice(0, max / 2)}\n[… ${text.length - max} characters left out …]\n${text.slice(-max / 2)}`;
}

/** What the user is shown of the reasons to ask. */
export const listConcerns = (title: string, concerns: string[]): string =>
  `"${title}" ${new Intl.ListFormat('en').format(concerns)}.`;
