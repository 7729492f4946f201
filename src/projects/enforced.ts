import { and, eq } from 'drizzle-orm';
import { isOpen } from './card-records.ts';
import type { Context } from './context.ts';
import { cards } from './tables.ts';

/** Refuses a project whose folder or approval setting cannot be enforced on a provider that it, a card or a workflow step names. */
export function assertEnforced({ store, projects, workflows, providers }: Context, projectId: string): void {
  const project = projects.row(projectId);
  const open = store.db
    .selectDistinct({ providerId: cards.providerId, workflow: cards.workflow, steps: cards.steps })
    .from(cards)
    .where(and(eq(cards.projectId, projectId), isOpen))
    .all();
  const inUse = new Set([project, ...open].map(({ workflow }) => workflow));
  const steps = [...workflows.list().filter(({ name }) => inUse.has(name)), ...open].flatMap(
    ({ steps }) => steps ?? [],
  );
  for (const providerId of new Set([project, ...open, ...steps].map((level) => level.providerId))) {
    if (providerId) providers.assertEnforced({ ...project, providerId });
  }
}
