import { and, eq } from 'drizzle-orm';
import { type Column, type Handlers, type Project, Refusal, type Session, whyWaiting } from '../../contract/index.ts';
import { widerRights } from '../../sessions/index.ts';
import { among } from '../../store/index.ts';
import { type CardRow, isOpen } from '../card-records.ts';
import type { Context } from '../context.ts';
import { stepsOf } from '../progress.ts';
import type { ProjectRow } from '../project-records.ts';
import { cards as cardTable, type Verdict } from '../tables.ts';
import { addCard } from './cards.ts';
import { createProject } from './projects.ts';

/** Cards that make cards must come to an end by themselves. */
const CARDS_PER_WORKER = 30;
const GENERATIONS = 3;
const LISTED_CARDS = 200;

export function toolHandlers(context: Context) {
  const { cards, projects, sessions, team, workflows, folders, reportsOn } = context;
  const madeBy = (sessionId: string) => cards.rows(eq(cardTable.createdBy, sessionId)).length;

  function ownCard(sessionId: string): CardRow {
    const card = cards.ofSession(sessionId);
    if (card?.workerId === sessionId && card.phase === 'working') return card;
    throw new Refusal('conflict', 'Your card is not being worked on now, so it takes no verdict. End your turn.');
  }

  function assertDone(card: CardRow, sessionId: string): void {
    const { produces } = stepsOf(context, card)[card.stepIndex ?? 0] ?? {};
    if (produces === 'report' && reportsOn(card.id).length === 0)
      throw new Refusal('conflict', 'This step ends in a report. Call write_report first.');
    if (produces === 'cards' && madeBy(sessionId) === 0)
      throw new Refusal('conflict', 'This step ends in new cards. Call create_card first.');
  }

  function pronounce(sessionId: string, verdict: Verdict): string {
    const card = ownCard(sessionId);
    if (verdict.type === 'completed' || verdict.type === 'finished') assertDone(card, sessionId);
    if (verdict.type === 'sent_back' && !card.stepIndex)
      throw new Refusal('conflict', 'Yours is the first step, so there is none to send the card back to.');
    if (team.descendantsOf(sessionId).some((id) => sessions.get(id).turn)) {
      throw new Refusal('conflict', 'Your subagents are still working. End your turn; their results will wake you.');
    }
    const uncertain = context.workOf(card.id).uncertainPaths();
    if (uncertain.length > 0) {
      const why =
        "These files changed while both your command and another agent's were running. First say with changes_claim which are yours and which are not";
      throw new Refusal('conflict', `${why}: ${uncertain.slice(0, 200).join(', ')}`);
    }
    cards.update(card, { verdict });
    return 'Recorded. Change nothing more, and end your turn now.';
  }

  /** A worker has only its own project; any other session names one, or means the only one in its folder. */
  function projectFor({ id, folderId }: Session, named: string | undefined): ProjectRow {
    const own = cards.ofSession(id)?.projectId;
    if (own && named && projects.find(named)?.id !== own)
      throw new Refusal('forbidden', 'project: a worker can reach only its own project.', 'project');
    if (own ?? named) return projects.row(own ?? named ?? '');
    const here = projects.all().filter((project) => project.folderId === folderId);
    if (here[0] && !here[1]) return here[0];
    const choice =
      here.length > 0 ? `Name one of: ${here.map(({ name }) => name).join(', ')}.` : 'Make one with create_project.';
    throw new Refusal('invalid', `project: this folder has ${here.length} projects. ${choice}`, 'project');
  }

  /** Some of the open cards, or of one column's, short enough for a model. */
  function briefly(project: Project, column: Column | undefined, some: Parameters<typeof cards.views>[1]) {
    const own = eq(cardTable.projectId, project.id);
    const listed = cards.views(and(own, column ? eq(cardTable.column, column) : isOpen), some);
    const needed = among(
      cardTable.id,
      listed.flatMap(({ dependsOn }) => dependsOn),
    );
    const byId = new Map(cards.views(needed).map((card) => [card.id, card]));
    return listed.map((card) => {
      const { id, number, title, priority, dependsOn } = card;
      const waiting = whyWaiting(card, project, (other) => byId.get(other));
      return { id, number, title, column: card.column, priority, dependsOn, waiting };
    });
  }

  function skipsChecks(workflow: string, project: ProjectRow): boolean {
    const has = (name: string, check: 'required' | 'signOff') => workflows.get(name).steps.some((step) => step[check]);
    return (['required', 'signOff'] as const).some((check) => has(project.workflow, check) && !has(workflow, check));
  }

  /** Workers act, in the project's folder and with its approval setting. A session that may do less must ask. */
  async function confirmIfWider(
    session: Session,
    project: Pick<ProjectRow, 'folderId' | 'approval'>,
    title: string,
    detail: string,
  ) {
    const wider = widerRights(
      sessions.rightsOf(session),
      sessions.rightsOf({ folderId: project.folderId, approval: project.approval, mode: 'act' }),
    );
    if (wider.length > 0)
      await sessions.confirm(session.id, {
        title,
        detail: `Its worker may do more than this agent: it ${wider.join(', and ')}.\n\n${detail}`.trim(),
        yes: 'Allow',
        no: 'Deny',
      });
  }

  return {
    complete_step: ({ summary }, { sessionId }) => pronounce(sessionId, { type: 'completed', summary }),
    finish_card: ({ summary }, { sessionId }) => pronounce(sessionId, { type: 'finished', summary }),
    wont_do_card: ({ reason }, { sessionId }) => pronounce(sessionId, { type: 'wont_do', summary: reason }),
    send_back: ({ reason }, { sessionId }) => pronounce(sessionId, { type: 'sent_back', summary: reason }),
    ask_user: async ({ question, options }, { sessionId }) => {
      const asked = {
        text: question,
        header: '',
        multiple: false,
        options: options.map((label) => ({ label, description: '' })),
      };
      return { answer: (await sessions.ask(sessionId, [asked])).flat().join(', ') };
    },

    create_card: async ({ project: named, ...card }, { sessionId }) => {
      const session = sessions.get(sessionId);
      const project = projectFor(session, named);
      const parent = cards.ofSession(sessionId);
      const generation = parent ? parent.generation + 1 : 0;
      if (parent && (generation > GENERATIONS || madeBy(sessionId) >= CARDS_PER_WORKER)) {
        throw new Refusal('forbidden', 'No more cards can be made from this one. Name what is left in your summary.');
      }
      if (parent && card.workflow && skipsChecks(card.workflow, project)) {
        throw new Refusal(
          'forbidden',
          `workflow: ${card.workflow} lacks the review or sign-off that this project asks for. Leave it out.`,
          'workflow',
        );
      }
      await confirmIfWider(session, project, `Add the card "${card.title}" to ${project.name}`, card.description);
      // Cards from a breakdown are to be done, not broken down again.
      const splits = parent && workflows.get(project.workflow).steps.some(({ produces }) => produces === 'cards');
      const { id, number } = addCard(
        context,
        { ...card, project: project.id, workflow: card.workflow ?? (splits ? 'task' : undefined) },
        { createdBy: sessionId, generation },
      );
      return { id, number };
    },
    list_cards: async ({ project: named, column }, { sessionId }) => {
      const session = sessions.get(sessionId);
      const project = projects.view(projectFor(session, named));
      if (project.folderId !== session.folderId) {
        const detail = `It is a project of the folder ${folders.get(project.folderId).name}.`;
        await sessions.confirm(sessionId, {
          title: `Read the cards of ${project.name}`,
          detail,
          yes: 'Allow',
          no: 'Deny',
        });
      }
      const listed = briefly(project, column, { limit: LISTED_CARDS });
      const { backlog, in_progress, review } = project.counts;
      const all = column ? project.counts[column] : backlog + in_progress + review;
      return {
        project: project.name,
        counts: project.counts,
        cards: listed.map((card) => ({ ...card, waiting: card.waiting ?? undefined })),
        notListed: all - listed.length || undefined,
      };
    },
    'outside.list_cards': ({ project, column, limit }) =>
      briefly(projects.view(projects.row(project)), column, { limit, newest: true }),
    create_project: async (settings, { sessionId }) => {
      const session = sessions.get(sessionId);
      const { folderId, approval, providerId, model } = session;
      await confirmIfWider(
        session,
        { folderId, approval },
        `Create the project "${settings.name}"`,
        settings.context ?? '',
      );
      const { id } = await createProject(context, {
        ...settings,
        folder: folderId,
        approval,
        provider: providerId,
        model,
      });
      return { id };
    },
  } satisfies Partial<Handlers>;
}
