import { type Handlers, Refusal } from '../contract/index.ts';
import type { Folders } from '../folders/index.ts';
import type { Directory } from '../sessions/index.ts';
import { type Clock, within } from '../store/index.ts';

type Name = Exclude<Extract<keyof Handlers, `outside.${string}`>, 'outside.list_cards'>;

interface Dependencies {
  clock: Clock;
  folders: Folders;
  sessions: Directory;
  extractOf(sessionId: string): string;
  /** The user's own, of which these are narrow forms. */
  handlers(): Omit<Handlers, Name>;
}

/** What an agent program outside Crewdeck may do. The results are short, as a model reads them. */
export function outsideHandlers({ clock, folders, sessions, extractOf, handlers }: Dependencies): Pick<Handlers, Name> {
  return {
    'outside.list_projects': async (_, call) =>
      (await handlers()['project.list']({}, call)).map(({ id, name, folderId, paused, counts }) => ({
        id,
        name,
        path: folders.get(folderId).path,
        paused,
        counts,
      })),
    'outside.read_card': (input, call) => handlers()['card.get'](input, call),
    'outside.create_card': (input, call) => handlers()['card.add'](input, call),
    'outside.list_sessions': async ({ limit }, call) =>
      (await handlers()['session.list']({}, call))
        .filter(({ kind }) => kind === 'interactive')
        .slice(0, limit)
        .map(({ id, title, folderId, state, recent }) => ({
          id,
          title,
          path: folders.get(folderId).path,
          state,
          recent,
        })),
    'outside.read_session': ({ sessionId }) => ({ conversation: extractOf(sessions.get(sessionId).id) }),
    'outside.send_message': ({ sessionId, text, sender }) => {
      const { kind } = sessions.get(sessionId);
      if (kind !== 'interactive')
        throw new Refusal('forbidden', `sessionId: a ${kind} takes no messages from outside.`, 'sessionId');
      return { messageId: sessions.post(sessionId, { type: 'outside', name: sender }, text) };
    },
    'outside.wait_for_reply': async ({ messageId, seconds }, call) => {
      const enough = new AbortController();
      call.signal.addEventListener('abort', () => enough.abort());
      const ended = handlers()['message.wait']({ id: messageId }, { ...call, signal: enough.signal });
      const result = await within(clock, seconds * 1000, Promise.resolve(ended)).finally(() => enough.abort());
      return result ?? { status: 'pending', state: sessions.recipientOf(messageId).state };
    },
    'outside.list_reports': async ({ cardId, limit }, call) =>
      (await handlers()['report.list']({ cardId }, call)).slice(0, limit),
    'outside.read_report': (input, call) => handlers()['report.get'](input, call),
  };
}
