import { isAbsolute, normalize } from 'node:path';
import { and, eq, isNotNull, ne, or } from 'drizzle-orm';
import { Repository } from '../../changes/index.ts';
import { type Handlers, type ParsedInput, type Project, Refusal } from '../../contract/index.ts';
import { newId } from '../../store/index.ts';
import type { Context } from '../context.ts';
import { assertEnforced } from '../enforced.ts';
import { copyDirectory } from '../landing/copy.ts';
import { followSettings } from '../progress.ts';
import type { ProjectRow } from '../project-records.ts';
import { cards as cardTable, projects as projectTable } from '../tables.ts';
import { deleteCard } from './cards.ts';

type Settings = Omit<ParsedInput<'project.update'>, 'project' | 'paused'>;

const landingRules = ({ verify, setup, copyFiles, commit, branch }: ProjectRow) =>
  JSON.stringify([verify, setup, copyFiles, commit, branch]);

function columnsOf(
  { providers, workflows }: Context,
  { provider, workflow, verify, setup, ...plain }: Settings,
): Partial<ProjectRow> {
  const stray = plain.copyFiles?.find((name) => isAbsolute(name) || /^\.\.([\\/]|$)/.test(normalize(name)));
  if (stray) throw new Refusal('invalid', `copyFiles: ${stray} is not a path within the folder.`, 'copyFiles');
  const orNone = (command: string | null | undefined) => (command === '' ? null : command);
  return {
    ...plain,
    providerId: provider && providers.get(provider).id,
    workflow: workflow && workflows.get(workflow).name,
    verify: orNone(verify),
    setup: orNone(setup),
  };
}

/** A runner works on a commit of the branch, so it would never see what an earlier card had left uncommitted. */
function assertPoolFits({ folders, assertPools }: Context, { pool, folderId, branch, commit }: ProjectRow): void {
  if (!pool) return;
  assertPools();
  const problem =
    (folders.get(folderId).connectionId && "a folder on the hub's own machine") ||
    (!branch && 'a git repository that is on a branch') ||
    (!commit && 'finished cards to be committed');
  if (problem) throw new Refusal('invalid', `pool: a project with a pool needs ${problem}.`, 'pool');
}

export async function createProject(
  context: Context,
  { folder: ref, ...settings }: ParsedInput<'project.create'>,
): Promise<Project> {
  const { store, projects, folders, clock } = context;
  const folder = folders.get(ref);
  const columns = columnsOf(context, { ...settings, provider: settings.provider ?? 'claude' });
  const branch = settings.branch ?? (await new Repository(folders.hostOf(folder), folder.path).branch());
  return store.transaction(() => {
    projects.assertFree(settings.name);
    const values = {
      providerId: '',
      ...columns,
      id: newId('p'),
      name: settings.name,
      folderId: folder.id,
      branch,
      createdAt: clock.now(),
    };
    const row = store.db.insert(projectTable).values(values).returning().get();
    assertEnforced(context, row.id);
    assertPoolFits(context, row);
    projects.touch(row.id);
    return projects.view(row);
  });
}

export function projectHandlers(context: Context) {
  const { store, projects, cards, workflows, landing, folders } = context;

  return {
    'project.list': () => projects.all().map((row) => projects.view(row)),
    'project.get': ({ project }) => projects.view(projects.row(project)),
    'project.create': (input) => createProject(context, input),
    'project.update': ({ project, paused, ...settings }) => {
      const before = projects.row(project);
      const { id, providerId } = before;
      if (settings.name) projects.assertFree(settings.name, id);
      const columns = columnsOf(context, settings);
      const otherProvider = columns.providerId && columns.providerId !== providerId;
      const own = eq(cardTable.projectId, id);
      followSettings(context, own, () =>
        projects.update(id, {
          ...columns,
          ...(otherProvider && { model: columns.model ?? null }),
          paused,
          ...(paused === false && { pauseReason: null }),
        }),
      );
      if (paused === false) store.db.update(cardTable).set({ crashes: 0 }).where(own).run();
      assertEnforced(context, id);
      const after = projects.row(id);
      if (settings.pool || settings.commit === false) assertPoolFits(context, after);
      if (after.approval !== before.approval) {
        for (const { workerId } of cards.rows(and(own, isNotNull(cardTable.workerId))))
          if (workerId) context.updateSession({ id: workerId, approval: after.approval });
      }
      store.afterCommit(() => {
        if (landingRules(after) !== landingRules(before)) landing.startOver(id);
        landing.stir();
      });
      return projects.view(after);
    },
    'project.delete': async ({ project }) => {
      const { id, folderId } = projects.row(project);
      const host = folders.hostOf(folders.get(folderId));
      projects.update(id, { paused: true });
      const live = cards.rows(
        and(eq(cardTable.projectId, id), or(ne(cardTable.phase, 'idle'), isNotNull(cardTable.workerId))),
      );
      await Promise.all(live.map((card) => deleteCard(context, card.id)));
      await host.remove(copyDirectory(host, id));
      store.transaction(() => {
        store.db.delete(projectTable).where(eq(projectTable.id, id)).run();
        store.emit('board', { type: 'project.deleted', projectId: id });
      });
      return null;
    },
    'workflow.list': () => workflows.list(),
    'workflow.save': (input) => {
      const saved = workflows.save(input);
      for (const { id } of projects.all()) assertEnforced(context, id);
      return saved;
    },
    'workflow.remove': ({ name }) => {
      workflows.remove(name);
      return null;
    },
  } satisfies Partial<Handlers>;
}
