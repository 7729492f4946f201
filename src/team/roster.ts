import { type Session, teamTopic } from '../contract/index.ts';
import { quoteName } from '../sessions/index.ts';
import type { Context } from './context.ts';
import { named } from './wording.ts';

/** It holds nothing that changes from turn to turn, such as a state. Empty for a session that works alone. */
function rosterOf({ directory, folders }: Context, self: Session): string {
  const { teamId } = directory.rootOf(self.id);
  const parent = self.parentId ? [`You are ${named(self)}, a subagent of ${named(directory.get(self.parentId))}.`] : [];
  if (!teamId) return parent.join('');
  const members = directory.membersOf(teamId).filter(({ archived }) => !archived);
  const lines = members.map((member) => {
    const facts = [
      member.id === self.id && 'you',
      member.id === teamId && 'the lead',
      member.providerId,
      `works and keeps its files in ${quoteName(folders.get(member.folderId).path)}`,
      member.owns && `owns ${quoteName(member.owns)}`,
    ];
    return `- ${named(member)}: ${facts.filter(Boolean).join(', ')}`;
  });
  return [
    ...parent,
    'Your team, in place of any earlier list:',
    ...lines,
    `Shared decisions and the places of artifacts go in the team note (workspace_note, topic ${teamTopic(teamId)}). Read it before you start. Change no file that a teammate owns.`,
  ].join('\n');
}

/** What the headings of earlier messages and the results of earlier calls have said. */
function dutiesOf({ directory, relays, endings }: Context, { id }: Session): string[] {
  const owed = relays.open('to', id).filter(({ kind }) => kind === 'delegation');
  const delegators = [...new Set(owed.map(({ from }) => named(directory.get(from))))];
  const awaited = endings.awaitedBy(id).map((other) => {
    const session = directory.find(other);
    return session ? named(session) : `the task ${other}`;
  });
  return [
    ...(delegators.length > 0 ? [`These wait for your report: ${delegators.join(', ')}.`] : []),
    ...(awaited.length > 0 ? [`You wait on these, and each will wake you: ${awaited.join(', ')}.`] : []),
  ];
}

/** Tells a model its team beside a message, and only when it lacks the true one, so that its prompt cache stays. */
export function keepRosterTrue(context: Context): void {
  const { directory, memory } = context;
  /** What each running turn was given. Only a turn that completes is known to have reached the model. */
  const given = new Map<string, { roster: string | null; asides: string[] }>();

  directory.hooks.notes.push((session) => {
    const { roster: known, asides } = memory.of(session.id);
    const roster = rosterOf(context, session);
    given.set(session.id, { roster, asides });
    const news = roster === known ? [] : [roster || 'You are not in a team now.'];
    return [...news, ...(known === null ? dutiesOf(context, session) : []), ...asides];
  });

  directory.hooks.recap.push((id) => {
    const session = directory.get(id);
    return [rosterOf(context, session), ...dutiesOf(context, session)].filter(Boolean);
  });

  directory.hooks.forgot.push((id) => {
    const turn = given.get(id);
    const hadAny = memory.of(id).roster !== '' || turn?.roster || dutiesOf(context, directory.get(id)).length > 0;
    if (!hadAny) return;
    if (turn) turn.roster = null;
    memory.set(id, { roster: null });
  });

  directory.hooks.turnEnded.push(({ sessionId, status, failure }) => {
    const turn = given.get(sessionId);
    given.delete(sessionId);
    const { roster, asides } = memory.of(sessionId);
    if (turn && status === 'completed') {
      memory.set(sessionId, { roster: turn.roster, asides: asides.filter((aside) => !turn.asides.includes(aside)) });
    } else if (turn ? turn.roster !== roster : failure && rosterOf(context, directory.get(sessionId)) !== roster) {
      memory.set(sessionId, { roster: null });
    }
  });
}
