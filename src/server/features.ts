import { type Automation, createAutomation } from '../automation/index.ts';
import { createBudgets } from '../budgets/index.ts';
import { createChanges } from '../changes/index.ts';
import { createConnections, createSecrets } from '../connections/index.ts';
import type { Board, Handlers } from '../contract/index.ts';
import { assertPools, createFleet, withoutTemporalSecrets } from '../fleet/index.ts';
import { createFolders, localHost } from '../folders/index.ts';
import { historyHandlers } from '../history/index.ts';
import { layoutHandlers } from '../layouts/index.ts';
import { createNotifier } from '../notify/index.ts';
import { createProjects } from '../projects/index.ts';
import { createProviders, type Processes } from '../providers/index.ts';
import { createReports, type Reports } from '../reports/index.ts';
import { createSearch } from '../search/index.ts';
import { createSessions } from '../sessions/index.ts';
import { createSettings } from '../settings/index.ts';
import type { Clock, Store } from '../store/index.ts';
import { createTeam, type Team } from '../team/index.ts';
import { createPanels, createWorkbench } from '../workbench/index.ts';
import { createAuth } from './auth.ts';
import { createDispatch, type Dispatch } from './dispatch.ts';
import { runDoctor } from './doctor.ts';
import type { Urls } from './listen.ts';
import { outsideHandlers } from './outside.ts';
import { createTools } from './tools.ts';

interface Ground {
  store: Store;
  clock: Clock;
  dataDir: string;
  env: Record<string, string>;
  processes: Processes;
  demo: boolean;
  /** Empty until the hub listens. */
  urls(): Urls;
  restart: Handlers['hub.restart'];
  /** Takes what must be undone, also if a later feature cannot be made. */
  onClose(undo: () => unknown): void;
}

/** The composition root: makes every feature, and joins their handlers. It starts none of them. */
export function createFeatures({ store, clock, dataDir, env: own, processes, demo, urls, restart, onClose }: Ground) {
  const env = withoutTemporalSecrets(own);
  const search = createSearch(store);
  onClose(search.close);

  const farUrl = () => urls().publicUrl ?? urls().url;
  const settings = createSettings(store);
  const secrets = createSecrets(dataDir);
  const providers = createProviders(store, { dataDir, env, processes, secrets });
  const machine = localHost(dataDir, { ...env, ...processes.env });
  const connections = createConnections(store, secrets, env, { dataDir, env: processes.env });
  onClose(connections.close);
  const folders = createFolders(store, machine, connections);
  const changes = createChanges({
    store,
    clock,
    folders,
    settings: settings.get,
    kinOf: (id): string[] => projects.kinOf(id),
    unfinished: (): string[] => projects.unfinished(),
  });
  onClose(changes.close);
  const sessions = createSessions({
    connections,
    store,
    clock,
    dataDir,
    folders,
    providers,
    changes,
    tools: createTools(() => dispatch),
    settings: settings.get,
    mcpUrl: () => `${urls().url}/mcp`,
  });
  const { directory } = sessions;
  const budgets = createBudgets({ store, clock, folders, sessions: directory });
  onClose(budgets.close);
  const team: Team = createTeam({
    store,
    clock,
    directory,
    folders,
    providers,
    processes,
    settings: settings.get,
    charterOf: (teamId) => automation.charterOf(teamId),
  });
  const reports: Reports = createReports({
    store,
    clock,
    folders,
    sessions: directory,
    cardOf: (id) => projects.cardOf(id),
  });
  const projects = createProjects({
    store,
    clock,
    folders,
    providers,
    changes,
    sessions: directory,
    team,
    budgets,
    assertPools,
    reportsOn: reports.list,
    updateSession: sessions.handlers['session.update'],
  });
  const fleet = createFleet({
    store,
    env: own,
    folders,
    providers,
    changes,
    processes,
    sessions: directory,
    past: sessions.past,
    team,
    projects,
  });
  const automation: Automation = createAutomation({
    store,
    clock,
    folders,
    providers,
    sessions: directory,
    budgets,
    team,
    updateSession: sessions.handlers['session.update'],
  });
  const workbench = createWorkbench({ store, clock, connections, directory });
  onClose(workbench.closeDatabases);
  const notifier = createNotifier({ store, clock, secrets, sessions: directory, hubUrl: farUrl });
  const auth = createAuth({ store, clock, urls, onRemoved: notifier.forgetDevice });
  onClose(auth.close);
  const panels = createPanels({
    store,
    clock,
    folders,
    connections,
    directory,
    processes,
    env: { ...env, CREWDECK_DATA_DIR: dataDir },
    hubUrl: () => urls().url,
    marksIn: changes.marksIn,
    taskOutput: team.taskOutput,
  });
  const board = (): Board => ({
    ...sessions.board(),
    ...team.board(),
    ...workbench.board(),
    changeSets: changes.latest(),
    settings: settings.get(),
    paused: budgets.paused(),
    demo,
  });
  const handlers: Handlers = {
    ...auth.handlers,
    ...outsideHandlers({ clock, folders, sessions: directory, extractOf: team.extractOf, handlers: () => handlers }),
    ...settings.handlers,
    ...layoutHandlers(store),
    ...connections.handlers,
    ...folders.handlers,
    ...providers.handlers,
    ...changes.handlers,
    ...sessions.handlers,
    ...historyHandlers({ store, folders, machine, providers, changes, sessions: directory, past: sessions.past }),
    ...team.handlers,
    ...workbench.handlers,
    ...panels.handlers,
    ...budgets.handlers,
    ...reports.handlers,
    ...notifier.handlers,
    ...projects.handlers,
    ...fleet.handlers,
    ...automation.handlers,
    ...search.handlers,
    'board.get': board,
    'hub.restart': restart,
    'doctor.run': () => runDoctor(providers, machine),
  };
  const dispatch: Dispatch = createDispatch(store, clock, secrets, handlers);

  return {
    auth,
    automation,
    budgets,
    changes,
    fleet,
    folders,
    notifier,
    panels,
    projects,
    providers,
    sessions,
    team,
    board,
    dispatch,
    farUrl,
  };
}
