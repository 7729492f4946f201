import type { Budgets } from '../budgets/index.ts';
import type { AgentSetup, ParsedInput } from '../contract/index.ts';
import type { Folders } from '../folders/index.ts';
import type { Providers } from '../providers/index.ts';
import type { Directory } from '../sessions/index.ts';
import type { Clock, Store } from '../store/index.ts';
import type { Team } from '../team/index.ts';

export interface Dependencies {
  store: Store;
  clock: Clock;
  folders: Folders;
  providers: Providers;
  sessions: Directory;
  budgets: Pick<Budgets, 'register'>;
  team: Pick<Team, 'waitsOnOthers' | 'runsTasks' | 'resetLoopGuard'>;
  /** Changes a session as the user would, with its subagents. */
  updateSession(changes: ParsedInput<'session.update'>): unknown;
}

export const setupOf = ({ folderId, providerId, model, effort, mode, approval, stepBudget }: AgentSetup) => ({
  folderId,
  providerId,
  model,
  effort,
  mode,
  approval,
  stepBudget,
});

/** It is in a turn, or a message waits to start one. */
export function isBusy({ sessions }: Dependencies, id: string): boolean {
  const session = sessions.find(id);
  return !!session && (!!session.turn || (session.waitingMessages > 0 && !session.mailboxPaused));
}

/** It is busy, or something that it started will wake it. */
export const isWorking = (context: Dependencies, id: string): boolean =>
  isBusy(context, id) || context.team.waitsOnOthers(id);

/** An effort belongs to a model, and a model to a provider. */
export function dependentSettings(before: AgentSetup, changes: Partial<AgentSetup>): Partial<AgentSetup> {
  const differs = (key: keyof AgentSetup) => changes[key] !== undefined && changes[key] !== before[key];
  return {
    ...(differs('providerId') && { model: changes.model ?? null }),
    ...((differs('providerId') || differs('model')) && { effort: changes.effort ?? null }),
  };
}
