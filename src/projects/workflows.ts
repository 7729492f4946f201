import { and, eq, notInArray } from 'drizzle-orm';
import { type ParsedInput, Refusal, type Workflow } from '../contract/index.ts';
import type { Providers } from '../providers/index.ts';
import type { Store } from '../store/index.ts';
import { builtIn } from './built-in.ts';
import { cards, projects, workflows } from './tables.ts';

export class Workflows {
  constructor(
    private readonly store: Store,
    private readonly providers: Providers,
  ) {}

  list(): Workflow[] {
    const all = new Map(
      builtIn.map((workflow): [string, Workflow] => [workflow.name, { ...workflow, origin: 'built_in' }]),
    );
    for (const saved of this.store.db.select().from(workflows).orderBy(workflows.name).all()) {
      all.set(saved.name, { ...saved, origin: all.has(saved.name) ? 'edited' : 'own' });
    }
    return [...all.values()];
  }

  get(name: string): Workflow {
    const found = this.find(name);
    if (found) return found;
    const known = this.list().map((workflow) => workflow.name);
    throw new Refusal('not_found', `workflow: there is no workflow "${name}". Choose ${known.join(', ')}.`, 'workflow');
  }

  save(input: ParsedInput<'workflow.save'>): Workflow {
    const steps = input.steps.map((step) => ({
      ...step,
      providerId: step.providerId && this.providers.get(step.providerId).id,
    }));
    const saved = { ...input, name: this.find(input.name)?.name ?? input.name, steps };
    this.store.db.insert(workflows).values(saved).onConflictDoUpdate({ target: workflows.name, set: saved }).run();
    this.store.emit('board', { type: 'list.changed', resource: 'workflow' });
    return this.get(saved.name);
  }

  remove(typed: string): void {
    const { db } = this.store;
    const { name, origin } = this.get(typed);
    if (origin === 'built_in')
      throw new Refusal('conflict', `name: ${name} is built in and cannot be removed.`, 'name');
    const open = and(eq(cards.workflow, name), notInArray(cards.column, ['done', 'wont_do']));
    const user =
      db.select({ title: projects.name }).from(projects).where(eq(projects.workflow, name)).get() ??
      db.select({ title: cards.title }).from(cards).where(open).get();
    if (origin === 'own' && user) throw new Refusal('conflict', `name: "${user.title}" still uses ${name}.`, 'name');
    if (origin === 'own') db.update(cards).set({ workflow: null }).where(eq(cards.workflow, name)).run();
    db.delete(workflows).where(eq(workflows.name, name)).run();
    this.store.emit('board', { type: 'list.changed', resource: 'workflow' });
  }

  private find(name: string): Workflow | undefined {
    return this.list().find((workflow) => workflow.name.toLowerCase() === name.toLowerCase());
  }
}
