import { Refusal, type Session } from '../contract/index.ts';
import { widerRights } from '../sessions/index.ts';
import type { Context } from './context.ts';

/** The session that a tool's `field` names. */
export function targetOf({ directory }: Context, id: string, field: string): Session {
  const target = directory.find(id);
  if (!target) throw new Refusal('not_found', `${field}: there is no agent "${id}". agent_list gives the ids.`, field);
  return target;
}

/** The id of the team that a session works in, or would lead. */
export function circleOf({ directory }: Context, sessionId: string): string {
  const { teamId, id } = directory.rootOf(sessionId);
  return teamId ?? id;
}

/** An agent reaches its team and the board's other agents in its folder. For any other, this gives the reason to ask. */
export function outOfReach(context: Context, actor: Session, target: Session): string[] {
  const isNeighbour = target.onBoard && !target.archived && target.folderId === actor.folderId;
  if (isNeighbour || circleOf(context, actor.id) === circleOf(context, target.id)) return [];
  return ['is neither in its team nor on the board in its folder'];
}

/** What `actor` would borrow by directing `target`, beyond what the user agreed to when it took that one into its team. */
export function borrowed({ directory, memory }: Context, actor: Session, target: Session): string[] {
  const agreed = memory.of(target.id).consents[actor.id] ?? [];
  return widerRights(directory.rightsOf(actor), directory.rightsOf(target)).filter((right) => !agreed.includes(right));
}
