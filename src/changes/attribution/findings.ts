import { and, eq } from 'drizzle-orm';
import { type ChangeProblem, messageOf } from '../../contract/index.ts';
import { newId } from '../../store/index.ts';
import type { Transition } from '../content.ts';
import type { Site } from '../context.ts';
import { NoGit } from '../git.ts';
import { changeSets, fileChanges } from '../tables.ts';
import { shownPath } from '../views.ts';
import type { Findings } from './timeline.ts';
import { TurnChanges } from './turn.ts';

/** The hub's machine must have git. A remote host need not. */
export const lacksGit = (error: unknown): boolean => error instanceof NoGit && error.remote;

export const checkpointFailure = (error: unknown): ChangeProblem =>
  lacksGit(error)
    ? { type: 'left_out', text: 'Shell changes were not tracked, as the host has no git.' }
    : {
        type: 'error',
        text: `The folder could not be checkpointed, so what commands changed is not recorded: ${messageOf(error)}`,
      };

/** Records a change that was found after the fact. */
export function recordChange({ journal, locks, seen }: Site, change: Transition, suspects: TurnChanges[]): void {
  const [sole, rival] = suspects;
  if (!sole) return;
  const key = sole.lockName(change.path);
  const holder = locks.holderOf(key);
  const victim = holder instanceof TurnChanges && !suspects.includes(holder) ? holder : undefined;
  const facts = rival
    ? ({ attribution: 'uncertain', contest: newId('x') } as const)
    : ({ attribution: 'inferred' } as const);
  for (const suspect of suspects) journal.record(suspect.id, change, { ...facts, collided: !!victim });
  if (victim)
    journal.amend(and(eq(fileChanges.changeSetId, victim.id), eq(fileChanges.path, change.path)), { collided: true });
  if (rival) return;
  seen.changed(sole.sessionId, change);
  if (!holder) sole.keep(key);
}

/** Puts what a scan found on the ChangeSets of the turns whose commands were running. */
export function recordFindings(context: Site, { changes, skipped, failures, progress }: Findings<TurnChanges>): void {
  const { store, journal } = context;
  for (const { change, suspects } of changes) recordChange(context, change, suspects);
  for (const { id } of new Set(changes.flatMap(({ suspects }) => suspects))) journal.pairRenames(id);
  for (const { path, reason, suspects } of skipped) {
    for (const { id, root } of suspects)
      journal.report(id, { type: 'left_out', text: `${shownPath(root, path)} changed and is left out: ${reason}.` });
  }
  for (const { error, suspects } of failures)
    for (const { id } of suspects) journal.report(id, checkpointFailure(error));
  for (const [{ id }, commandTree] of progress)
    store.db.update(changeSets).set({ commandTree }).where(eq(changeSets.id, id)).run();
}
