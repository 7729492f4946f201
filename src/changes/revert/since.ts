import { and, isNull } from 'drizzle-orm';
import type { RevertResult } from '../../contract/index.ts';
import { among } from '../../store/index.ts';
import type { Context } from '../context.ts';
import { fileChanges } from '../tables.ts';
import { idsOf } from '../views.ts';
import { revert } from './revert.ts';

export interface Since {
  sessionIds: string[];
  folderId: string;
  time: number;
  confirmed?: boolean;
}

/** Reverts, as one, what these sessions have changed from a time on. Null: there is nothing to revert. */
export async function revertSince(
  context: Context,
  { sessionIds, folderId, time, confirmed }: Since,
): Promise<RevertResult | null> {
  const { views } = context;
  const sets = views.ofSessions(sessionIds).filter((set) => set.folderId === folderId && set.createdAt >= time);
  const rows = views.files(and(among(fileChanges.changeSetId, idsOf(sets)), isNull(fileChanges.revertId)));
  if (rows.length === 0) return null;
  return revert(context, { id: [...new Set(sets.map((set) => set.sessionId))], fileIds: idsOf(rows), confirmed });
}
