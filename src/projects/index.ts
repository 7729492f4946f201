import type { ReportSummary } from '../contract/index.ts';
import { CardRecords } from './card-records.ts';
import type { Context, Dependencies } from './context.ts';
import { Dispatcher } from './dispatcher.ts';
import { cardHandlers } from './handlers/cards.ts';
import { projectHandlers } from './handlers/projects.ts';
import { toolHandlers } from './handlers/tools.ts';
import { LandingQueue } from './landing/queue.ts';
import { onSignOff } from './progress.ts';
import { ProjectRecords, type ProjectRow } from './project-records.ts';
import { Workers } from './workers.ts';
import { Workflows } from './workflows.ts';

export { cards, projects } from './tables.ts';

export type Projects = ReturnType<typeof createProjects>;

export function createProjects(dependencies: Dependencies) {
  const { store, sessions, changes, providers, team } = dependencies;
  const budget = dependencies.budgets.register('project', {
    ownerOf: (sessionId): string | undefined => cards.ofSession(sessionId)?.projectId,
    owners: (): ProjectRow[] => projects.all(),
  });
  const projects: ProjectRecords = new ProjectRecords(store, budget.holdOf);
  const cards = new CardRecords(store, projects);
  const familyOf = (sessionId: string) => [sessionId, ...team.descendantsOf(sessionId)];
  const crewOf = (cardId: string) => cards.runs(cardId).flatMap(({ sessionId }) => familyOf(sessionId));
  const context = {
    ...dependencies,
    budget,
    projects,
    cards,
    workflows: new Workflows(store, providers),
    signOffs: sessions.standingApprovals('sign-off', (cardId, outcome) => onSignOff(context, cardId, outcome)),
    workOf: (cardId) => changes.workOf(crewOf(cardId)),
  } as Context;
  context.landing = new LandingQueue(context);
  const dispatcher = new Dispatcher(context);
  const workers = new Workers(context);

  budget.onChange(() =>
    store.transaction(() => {
      for (const { id } of projects.all()) projects.touch(id);
    }),
  );
  store.listen((_, event) => {
    if (event.type === 'project.deleted') budget.forget(event.projectId);
    if (event.type === 'card.changed') dispatcher.wake(event.card.projectId);
    if (event.type === 'card.changed' && event.card.workerId) workers.recall(event.card.workerId);
    if (event.type === 'project.changed') dispatcher.wake(event.project.id);
    if (event.type === 'changeset.changed' && !event.changeSet.open) context.landing.stir();
    if (event.type === 'session.changed' && event.session.kind === 'worker') workers.changed(event.session);
  });
  sessions.hooks.turnEnded.push(() => store.afterCommit(() => context.landing.stir()));

  return {
    handlers: { ...projectHandlers(context), ...cardHandlers(context), ...toolHandlers(context) },
    cardOf(sessionId: string): ReportSummary['card'] {
      const card = cards.ofSession(sessions.rootOf(sessionId).id);
      return card ? { id: card.id, projectId: card.projectId, title: card.title } : null;
    },
    /** The sessions whose changes this one answers for: its subagents' and, for a worker, all of its card's. */
    kinOf(sessionId: string): string[] {
      const card = cards.ofSession(sessionId);
      return card ? crewOf(card.id) : familyOf(sessionId);
    },
    /** What a runner needs for a worker's step. `goesOn`: the card expects another turn of this worker. */
    stepOf(workerId: string) {
      const card = cards.ofSession(workerId);
      if (!card) return undefined;
      const { branch, setup, verifyMinutes } = projects.row(card.projectId);
      const goesOn =
        card.workerId === workerId && (card.phase === 'working' || (card.notBefore !== null && !card.blocked));
      return {
        cardId: card.id,
        branch,
        setup,
        setupMinutes: verifyMinutes,
        goesOn,
        work: () => context.workOf(card.id),
        /** A verdict that has not been acted on may have reached the hub ahead of the changes that it speaks of. */
        retractVerdict(): void {
          const { verdict, phase, workerId: current } = cards.find(card.id) ?? {};
          if (verdict && current === workerId && (phase === 'working' || phase === 'idle'))
            cards.update(card, { verdict: null });
        },
      };
    },
    /** The sessions of the cards that are under way. */
    unfinished: (): string[] => cards.unfinishedRuns().flatMap(familyOf),
    start(): void {
      context.landing.start();
      workers.start();
      dispatcher.start();
    },
    close(): Promise<void> {
      dispatcher.close();
      workers.close();
      return context.landing.close();
    },
  };
}
