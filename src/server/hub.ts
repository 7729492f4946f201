import { fileURLToPath } from 'node:url';
import { type Automation, createAutomation } from '../automation/index.ts';
import { createBudgets } from '../budgets/index.ts';
import { createChanges } from '../changes/index.ts';
import { createConnections, createSecrets } from '../connections/index.ts';
import { type Board, type Handlers, Refusal } from '../contract/index.ts';
import { assertPools, createFleet } from '../fleet/index.ts';
import { createFolders, localHost } from '../folders/index.ts';
import { historyHandlers } from '../history/index.ts';
import { layoutHandlers } from '../layouts/index.ts';
import { createNotifier } from '../notify/index.ts';
import { createProjects } from '../projects/index.ts';
import { createProviders, Processes } from '../providers/index.ts';
import { createReports, type Reports } from '../reports/index.ts';
import { createSearch } from '../search/index.ts';
import { createSessions } from '../sessions/index.ts';
import { createSettings } from '../settings/index.ts';
import { type Clock, lockDataDir, storageTrouble, systemClock, within } from '../store/index.ts';
import { createTeam, type Team } from '../team/index.ts';
import { createPanels, createWorkbench } from '../workbench/index.ts';
import { type HubAddress, hasAddress, removeAddress, writeAddress } from './address.ts';
import { serveApp } from './app-files.ts';
import { createAuth } from './auth.ts';
import { openStore, prepareDataDir } from './data-dir.ts';
import { createDispatch, type Dispatch } from './dispatch.ts';
import { runDoctor } from './doctor.ts';
import { createRequestListener } from './http.ts';
import { type ListenOptions, prepareServers, type Urls } from './listen.ts';
import type { Live } from './live.ts';
import { outsideHandlers } from './outside.ts';
import { applyRestore } from './restore.ts';
import { tidyWhenQuiet } from './tidy.ts';
import { createTools } from './tools.ts';
import { createUpgradeListener } from './upgrade.ts';
import { createVisits } from './visits.ts';

const FINISH_MS = 10_000;

export interface HubOptions extends ListenOptions {
  dataDir: string;
  /** What the agent programs inherit. */
  env?: Record<string, string>;
  clock?: Clock;
  /** A hub that serves one command leaves the messages that were waiting alone. */
  temporary?: boolean;
  demo?: boolean;
  /** The hub has the process to itself, and may collect its garbage. */
  tidy?: boolean;
  /** Closes this hub and starts another in its place. */
  restart?(): void;
}

export interface Hub extends HubAddress, Urls {
  signInLink(): string;
  /** Resolves once no other command is using this hub. */
  visitsEnded(): Promise<void>;
  /** Interrupts the running turns, ends every process and lets go of the data folder. */
  close(): Promise<void>;
}

export async function startHub(options: HubOptions): Promise<Hub> {
  const { clock = systemClock } = options;
  const env = options.env ?? (process.env as Record<string, string>);
  const servers = await prepareServers(options);
  const dataDir = prepareDataDir(options.dataDir);
  /** Undone last first, on close or if the start fails. */
  const steps: (() => unknown)[] = [lockDataDir(dataDir)];
  const close = async () => {
    for (const undo of steps.splice(0).reverse()) await undo();
  };

  try {
    const processes = Processes.of(dataDir);
    if (hasAddress(dataDir)) await processes.kill();
    const restore = applyRestore(dataDir);
    const store = await openStore(dataDir);
    steps.push(() => store.close());

    const search = createSearch(store);
    steps.push(search.close);

    let urls: Urls = { url: '', browserUrl: '', publicUrl: undefined, port: 0 };
    const farUrl = () => urls.publicUrl ?? urls.url;
    const settings = createSettings(store);
    const secrets = createSecrets(dataDir);
    const providers = createProviders(store, { dataDir, env, processes, secrets });
    const machine = localHost(dataDir, { ...env, ...processes.env });
    const connections = createConnections(store, secrets, env, { dataDir, env: processes.env });
    steps.push(connections.close);
    const folders = createFolders(store, machine, connections);
    const changes = createChanges({
      store,
      clock,
      folders,
      settings: settings.get,
      kinOf: (id): string[] => projects.kinOf(id),
      unfinished: (): string[] => projects.unfinished(),
    });
    steps.push(changes.close);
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
      mcpUrl: () => `${urls.url}/mcp`,
    });
    const { directory } = sessions;
    const budgets = createBudgets({ store, clock, folders, sessions: directory });
    steps.push(budgets.close);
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
      env,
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
    steps.push(workbench.closeDatabases);
    const notifier = createNotifier({ store, clock, secrets, sessions: directory, hubUrl: farUrl });
    const auth = createAuth({ store, clock, urls: () => urls, onRemoved: notifier.forgetDevice });
    steps.push(auth.close);
    const panels = createPanels({
      store,
      clock,
      folders,
      connections,
      directory,
      processes,
      env: { ...env, CREWDECK_DATA_DIR: dataDir },
      hubUrl: () => urls.url,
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
      demo: options.demo ?? false,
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
      'hub.restart': () => {
        if (!options.restart) throw new Refusal('conflict', 'This hub serves one command or a demo. Stop it first.');
        setImmediate(options.restart);
        return null;
      },
      'doctor.run': () => runDoctor(providers, machine),
    };
    const dispatch: Dispatch = createDispatch(store, clock, secrets, handlers);

    budgets.start();
    if (restore) {
      store.transaction(() => budgets.handlers['pause.set']({ paused: true }));
      restore.finish();
    }
    sessions.reconcile();
    team.reconcile();

    let live: Promise<Live> | undefined;
    const loadLive = () => {
      live ??= import('./live.ts').then(({ createLive }) => createLive(store, sessions, board, notifier.look));
      return live;
    };
    const app = serveApp(fileURLToPath(new URL('./web', import.meta.url)));
    const visits = createVisits();
    const { names } = servers;
    const onRequest = createRequestListener({
      auth,
      names,
      url: farUrl,
      app,
      visits,
      holderOf: sessions.holderOf,
      dispatch,
    });
    const onUpgrade = createUpgradeListener(auth, names, loadLive, panels, fleet);
    for (const server of servers.all) server.on('request', onRequest).on('upgrade', onUpgrade);
    urls = await servers.listen();

    const { cliToken: token, outsideToken } = auth;
    const address = { url: urls.url, token, outsideToken, pid: process.pid, temporary: options.temporary };
    steps.push(async () => {
      for (const server of servers.all) server.close();
      automation.close();
      await Promise.all([fleet.close(), within(systemClock, FINISH_MS, projects.close()), sessions.close()]);
      await team.close();
      await panels.close();
      (await live)?.close();
      for (const server of servers.all) server.closeAllConnections();
      await notifier.close();
      await providers.close();
      // What is being recorded gets to finish; a hook that hangs does not.
      await within(systemClock, FINISH_MS, changes.close());
      await processes.kill();
      removeAddress(dataDir);
    });
    if (options.tidy) steps.push(tidyWhenQuiet(store, sessions.isBusy));
    writeAddress(dataDir, address);
    sessions.start({ backlog: !options.temporary });
    if (!options.temporary) for (const feature of [projects, automation, fleet]) feature.start();
    return { ...address, ...urls, signInLink: auth.link, visitsEnded: visits.ended, close };
  } catch (error) {
    await close();
    throw storageTrouble(error) ?? error;
  }
}
