import { type Handlers, Refusal, type Session } from '../contract/index.ts';
import { expandHome, fromDirectory, type Host, isDirectory } from '../folders/index.ts';
import { widerRights } from '../sessions/index.ts';
import { borrowed, circleOf, outOfReach, targetOf } from './access.ts';
import type { Context } from './context.ts';
import { assertMayCreate, countCreation } from './creations.ts';
import { inherited } from './subagents.ts';
import { listConcerns } from './wording.ts';

const FROM_THEN_ON = 'While they are in one team, this agent may then direct it without asking again.';

function assertMayJoin({ kind, archived, title }: Session, field: string): void {
  const problem = archived ? 'is archived' : kind !== 'interactive' && `is a ${kind}`;
  if (problem) throw new Refusal('conflict', `${field}: "${title}" ${problem}, so it cannot be in a team.`, field);
}

/** Who is in which team. */
export function createMembership(context: Context) {
  const { store, directory, folders, memory, charterOf } = context;

  /** A team ends with its lead or its last other member. */
  function leave(id: string): void {
    const { teamId } = directory.get(id);
    if (!teamId) return;
    const members = directory.membersOf(teamId).map((member) => member.id);
    const leaving = teamId === id || members.length <= 2 ? members : [id];
    for (const member of leaving) directory.setTeam(member, { teamId: null, owns: null });
    for (const member of members) {
      const kept = Object.entries(memory.of(member).consents).filter(([actor]) => !leaving.includes(actor));
      memory.set(member, { consents: leaving.includes(member) ? {} : Object.fromEntries(kept) });
    }
  }

  /** `agreed`: the wider rights that the user has let `hostId` direct. */
  function join(id: string, hostId: string, owns: string | undefined, agreed: string[] = []): void {
    const teamId = circleOf(context, hostId);
    if (directory.get(id).teamId !== teamId) leave(id);
    for (const member of [teamId, id]) {
      const before = directory.get(member).owns;
      directory.setTeam(member, { teamId, owns: (member === id ? (owns ?? before) : before) || null });
    }
    const { consents } = memory.of(id);
    if (agreed.length > 0)
      memory.set(id, { consents: { ...consents, [hostId]: [...(consents[hostId] ?? []), ...agreed] } });
  }

  const teammatesOf = (id: string) => ({ kind: 'teammate', makerId: circleOf(context, id) }) as const;

  async function directoryAt(host: Host, home: string, projectRoot: string): Promise<string> {
    const path = await host.resolve(fromDirectory(home, expandHome(projectRoot, host.home)));
    if (await isDirectory(host, path)) return path;
    throw new Refusal('not_found', `projectRoot: ${path} is not a directory.`, 'projectRoot');
  }

  directory.hooks.deleted.push(leave);

  return {
    agent_create: async ({ title, projectRoot, mode, approval: asked, owns, ...wanted }, { sessionId, signal }) => {
      const approval = charterOf(circleOf(context, sessionId))?.approval ?? asked;
      const home = folders.get(directory.get(sessionId).folderId);
      const host = folders.hostOf(home);
      const path = projectRoot ? await directoryAt(host, home.path, projectRoot) : home.path;
      const maker = directory.get(sessionId);
      const agent = inherited(context, maker, wanted);
      assertMayCreate(context, teammatesOf(sessionId));
      const folderId = folders.at(host, path)?.id;
      const rights = folderId
        ? directory.rightsOf({ folderId, mode, approval })
        : { mode, approval, folder: { id: '', path }, grants: [], connections: [] };
      const wider = widerRights(directory.rightsOf(maker), rights);
      if (wider.length > 0) {
        await directory.confirm(sessionId, {
          title: `Create the teammate "${title}" with more rights?`,
          detail: `${listConcerns(title, wider)} ${FROM_THEN_ON}`,
          yes: 'Create',
          no: 'Refuse',
        });
      }
      if (signal.aborted) throw new Refusal('conflict', 'The turn has ended.');
      return store.transaction(() => {
        countCreation(context, teammatesOf(sessionId));
        const chatId = directory.create({
          ...agent,
          title,
          mode,
          approval,
          folderId: folders.register(host, path, undefined).id,
        });
        charterOf(circleOf(context, sessionId))?.created(chatId);
        join(chatId, sessionId, owns, wider);
        return { chatId };
      });
    },
    agent_attach: async ({ chatId, owns }, { sessionId }) => {
      const actor = directory.get(sessionId);
      const target = targetOf(context, chatId, 'chatId');
      assertMayJoin(target, 'chatId');
      if (chatId === sessionId && !actor.teamId) throw new Refusal('invalid', 'chatId: that is you.', 'chatId');
      const teamId = circleOf(context, sessionId);
      if (target.teamId !== teamId) charterOf(teamId)?.assertRoom(chatId);
      const wider = borrowed(context, actor, target);
      const otherTeam = target.teamId && target.teamId !== actor.teamId;
      const concerns = [
        ...outOfReach(context, actor, target),
        ...wider,
        ...(otherTeam
          ? [target.teamId === chatId ? 'leads another team, which would end' : 'would leave another team']
          : []),
      ];
      if (concerns.length > 0) {
        await directory.confirm(sessionId, {
          title: `Bring "${target.title}" into the team?`,
          detail: `${listConcerns(target.title, concerns)} ${FROM_THEN_ON}`,
          yes: 'Attach',
          no: 'Refuse',
        });
      }
      assertMayJoin(targetOf(context, chatId, 'chatId'), 'chatId');
      store.transaction(() => join(chatId, sessionId, owns, wider));
      return { chatId };
    },
    'team.add': ({ id, teamOf, owns }) => {
      assertMayJoin(directory.get(id), 'id');
      const host = directory.get(teamOf);
      // A brain leads its own team, and joins no other.
      if (host.kind !== 'brain' || host.archived) assertMayJoin(host, 'teamOf');
      if (id === teamOf && !directory.get(id).teamId)
        throw new Refusal('invalid', 'teamOf: name another session.', 'teamOf');
      join(id, teamOf, owns);
      return null;
    },
    'team.leave': ({ id }) => {
      leave(id);
      return null;
    },
  } satisfies Partial<Handlers>;
}
