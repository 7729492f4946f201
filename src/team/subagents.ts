import { abilitiesOf, type Handlers, type ParsedInput, Refusal, type Session } from '../contract/index.ts';
import { quote, withinParent } from '../sessions/index.ts';
import type { Context } from './context.ts';
import { countCreation, spawnsOf } from './creations.ts';
import { reachable } from './reach.ts';
import { named, shorten } from './wording.ts';

const JOB_CHARS = 2000;

export function descendantsOf({ directory }: Context, sessionId: string): string[] {
  return [...reachable([sessionId], (id) => directory.childrenOf(id).map((child) => child.id))].slice(1);
}

const busyChildren = ({ relays }: Context, parentId: string) =>
  new Set(relays.open('from', parentId).flatMap(({ kind, to }) => (kind === 'prompt' ? to : [])));

/** `childId`: the one that is to get more work, if it is no new one. */
export function assertRoomForSubagent(context: Context, parentId: string, childId?: string): void {
  const { subagentsAtOnce } = context.settings();
  const busy = busyChildren(context, parentId);
  if (childId) busy.delete(childId);
  if (busy.size < subagentsAtOnce) return;
  throw new Refusal(
    'conflict',
    `At most ${subagentsAtOnce} of your subagents work at a time. End your turn; a result will wake you.`,
  );
}

/** The provider, model and step budget of a session that `maker` starts. A model belongs to its provider. */
export function inherited({ providers }: Context, maker: Session, wanted: { provider?: string; model?: string }) {
  const providerId = wanted.provider ?? maker.providerId;
  const known = providers.list().map(({ id }) => id);
  if (!known.includes(providerId)) {
    throw new Refusal(
      'not_found',
      `provider: there is no "${providerId}". Use one of: ${known.join(', ')}.`,
      'provider',
    );
  }
  if (providerId !== maker.providerId && !abilitiesOf(providers.get(providerId)).gated) {
    const message = `provider: ${providerId} may act without asking, so only the user can start it.`;
    throw new Refusal('forbidden', message, 'provider');
  }
  const same = providerId === maker.providerId && !wanted.model;
  const { model, effort } = same ? maker : { model: wanted.model, effort: null };
  return { providerId, model, effort, stepBudget: maker.stepBudget };
}

export function subagentHandlers(context: Context) {
  const { directory, relays, memory, settings } = context;

  function spawn({ name, prompt, ...wanted }: ParsedInput<'spawn_subagent'>, sessionId: string) {
    const parent = directory.get(sessionId);
    const { subagentDepth } = settings();
    if (directory.lineOf(sessionId).length > subagentDepth) {
      throw new Refusal(
        'forbidden',
        `The user's limit on levels of subagents is ${subagentDepth}. Do this job yourself.`,
      );
    }
    assertRoomForSubagent(context, sessionId);
    const chatId = directory.create({
      ...inherited(context, parent, wanted),
      ...withinParent(parent, parent),
      kind: 'subagent',
      title: name,
      parentId: sessionId,
      folderId: parent.folderId,
      pool: parent.pool,
      onBoard: parent.onBoard,
    });
    relays.send({ from: sessionId, to: chatId, kind: 'prompt', text: prompt });
    return { chatId };
  }

  return {
    spawn_subagent: (input, { sessionId }) => {
      countCreation(context, spawnsOf(context, sessionId));
      return spawn(input, sessionId);
    },
    'subchat.start': ({ id, ...input }) => {
      const { title, archived } = directory.get(id);
      const { subagentDepth, subagentsAtOnce } = settings();
      const problem =
        (archived && 'is archived. Restore it first') ||
        (directory.lineOf(id).length > subagentDepth &&
          `is at the limit of ${subagentDepth} levels of subagents. Raise it in the settings`) ||
        (busyChildren(context, id).size >= subagentsAtOnce &&
          `has ${subagentsAtOnce} subagents at work. Wait for one, or raise the limit in the settings`);
      if (problem) throw new Refusal('conflict', `"${title}" ${problem}.`);
      const { chatId } = spawn(input, id);
      const job = quote(shorten(input.prompt, JOB_CHARS));
      memory.mention(id, `The user started your subagent ${named(directory.get(chatId))} on this job:\n\n${job}`);
      return { chatId };
    },
  } satisfies Partial<Handlers>;
}
