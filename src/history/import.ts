import {
  messageOf,
  oneLine,
  type ParsedInput,
  type PastConversations,
  Refusal,
  type Session,
} from '../contract/index.ts';
import { isDirectory } from '../folders/index.ts';
import { INSTRUCTIONS } from '../sessions/index.ts';
import type { Context } from './context.ts';

const TITLE_CHARS = 80;

const titleOf = (title: string) => oneLine(title, TITLE_CHARS) || 'Untitled';

export async function listConversations(
  { providers, past }: Context,
  only: string | undefined,
): Promise<PastConversations> {
  const asked = only ? [providers.get(only)] : providers.list();
  const problems: PastConversations['problems'] = [];
  const lists = asked.map(async ({ id: providerId }) => {
    const saved = await providers
      .using(providerId, async ({ archive }) => archive?.list())
      .catch((error: unknown) => void problems.push({ providerId, text: messageOf(error) }));
    return (saved ?? []).map((one) => ({ ...one, providerId, title: titleOf(one.title) }));
  });
  const all = (await Promise.all(lists)).flat();
  // Two providers may share one home, and then list the same conversations.
  const seen = new Set(providers.list().flatMap(({ id }) => [...past.holders(id).keys()]));
  const conversations = all.filter(({ id }) => !seen.has(id) && seen.add(id));
  return { conversations: conversations.sort((a, b) => b.updatedAt - a.updatedAt), problems };
}

/** Gives the session that has the conversation already, if there is one. */
export async function importConversation(
  context: Context,
  { provider, id, folder }: ParsedInput<'history.import'>,
): Promise<Session> {
  const { store, providers, folders, machine, sessions, past } = context;
  const providerId = providers.get(provider).id;
  const saved = await providers.using(providerId, async ({ archive }) => {
    if (!archive) throw new Refusal('invalid', `provider: ${providerId} has no conversations to import.`, 'provider');
    return archive.read(id).catch((error: unknown) => {
      throw new Refusal('not_found', `id: ${providerId} could not read "${id}": ${messageOf(error)}`, 'id');
    });
  });
  if (!folder && !(await isDirectory(machine, saved.path))) {
    const message = `folder: this conversation ran in ${saved.path || 'a directory'}, which is gone. Choose a folder for it.`;
    throw new Refusal('invalid', message, 'folder');
  }
  const place = folder ? folders.get(folder) : await machine.resolve(saved.path);
  return store.transaction(() => {
    const [holder] = providers.list().flatMap((other) => past.holders(other.id).get(saved.id) ?? []);
    if (holder) return sessions.get(holder);
    const folderId = (typeof place === 'string' ? folders.register(machine, place, undefined) : place).id;
    const sessionId = sessions.create({ folderId, providerId, title: titleOf(saved.title) });
    past.write(sessionId, saved.id, saved.turns);
    context.settle(sessionId, {
      nativeId: saved.id,
      // Both programs keep the system prompt that a conversation began with.
      briefing: INSTRUCTIONS,
      notice: `Imported from ${providerId}. What the conversation cost until here is not counted.`,
    });
    return sessions.get(sessionId);
  });
}
