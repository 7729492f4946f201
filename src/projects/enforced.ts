import { eq } from 'drizzle-orm';
import { isFinished } from './card-records.ts';
import type { Context } from './context.ts';
import { cards as cardTable } from './tables.ts';

/** Refuses a project whose folder or approval setting cannot be enforced on a provider that it, a card or a workflow step names. */
export function assertEnforced({ projects, cards, workflows, providers }: Context, projectId: string): void {
  const project = projects.row(projectId);
  const open = cards.rows(eq(cardTable.projectId, projectId)).filter((card) => !isFinished(card));
  const inUse = new Set([project, ...open].map(({ workflow }) => workflow));
  const steps = [...workflows.list().filter(({ name }) => inUse.has(name)), ...open].flatMap(
    ({ steps }) => steps ?? [],
  );
  for (const providerId of new Set([project, ...open, ...steps].map((level) => level.providerId))) {
    if (providerId) providers.assertEnforced({ ...project, providerId });
  }
}
