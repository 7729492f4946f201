import { count, eq, or } from 'drizzle-orm';
import { type Hold, type Project, Refusal } from '../contract/index.ts';
import type { Store } from '../store/index.ts';
import { cards, projects } from './tables.ts';

export type ProjectRow = typeof projects.$inferSelect;

/** The stored projects. Every change is told to the board. */
export class ProjectRecords {
  constructor(
    private readonly store: Store,
    private readonly holdOf: (id: string) => Hold | undefined,
  ) {}

  /** By id or name. */
  find(ref: string): ProjectRow | undefined {
    return this.store.db
      .select()
      .from(projects)
      .where(or(eq(projects.id, ref), eq(projects.name, ref.normalize())))
      .get();
  }

  row(ref: string): ProjectRow {
    const row = this.find(ref);
    if (!row) throw new Refusal('not_found', `project: there is no project "${ref}".`, 'project');
    return row;
  }

  all(): ProjectRow[] {
    return this.store.db.select().from(projects).orderBy(projects.name).all();
  }

  view({ lastNumber: _, ...row }: ProjectRow): Project {
    const counts = { backlog: 0, in_progress: 0, review: 0, done: 0, wont_do: 0 };
    const grouped = this.store.db
      .select({ column: cards.column, cards: count() })
      .from(cards)
      .where(eq(cards.projectId, row.id))
      .groupBy(cards.column);
    for (const group of grouped.all()) counts[group.column] = group.cards;
    return { ...row, counts, hold: this.holdOf(row.id) ?? null };
  }

  assertFree(name: string, except?: string): void {
    const holder = this.find(name);
    if (holder && holder.id !== except)
      throw new Refusal('conflict', `name: there is already a project "${name}".`, 'name');
  }

  update(id: string, changes: Partial<ProjectRow>): void {
    this.store.transaction(() => {
      this.store.db
        .update(projects)
        .set({ lastNumber: projects.lastNumber, ...changes })
        .where(eq(projects.id, id))
        .run();
      this.touch(id);
    });
  }

  pause(id: string, reason: string): void {
    this.store.transaction(() => {
      this.update(id, { paused: true, pauseReason: reason });
      const notice = {
        kind: 'paused',
        title: `${this.row(id).name} is paused`,
        body: reason,
        path: `/projects/${id}`,
      } as const;
      this.store.emit('board', { type: 'notice.raised', notice });
    });
  }

  touch(id: string): void {
    this.store.emitLatest(id, () => {
      const row = this.find(id);
      return row && { type: 'project.changed', project: this.view(row) };
    });
  }
}
