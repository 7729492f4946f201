import { fileURLToPath } from 'node:url';
import { Refusal } from '../contract/index.ts';
import { Processes } from '../providers/index.ts';
import { type Clock, lockDataDir, storageTrouble, systemClock, within } from '../store/index.ts';
import { type HubAddress, hasAddress, removeAddress, writeAddress } from './address.ts';
import { serveApp } from './app-files.ts';
import { openStore, prepareDataDir } from './data-dir.ts';
import { createFeatures } from './features.ts';
import { createRequestListener } from './http.ts';
import { type ListenOptions, prepareServers, type Urls } from './listen.ts';
import type { Live } from './live.ts';
import { applyRestore } from './restore.ts';
import { tidyWhenQuiet } from './tidy.ts';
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

/** A hub's life: it takes the data folder, recovers, listens, and closes in order. */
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
    const crashed = hasAddress(dataDir);
    if (crashed) await processes.kill();
    const restore = applyRestore(dataDir);
    const store = await openStore(dataDir);
    steps.push(() => store.close());

    let urls: Urls = { url: '', browserUrl: '', publicUrl: undefined, port: 0 };
    const { auth, automation, budgets, changes, fleet, notifier, panels, projects, providers, sessions, team, ...api } =
      createFeatures({
        store,
        clock,
        dataDir,
        env,
        processes,
        demo: options.demo ?? false,
        urls: () => urls,
        restart() {
          if (!options.restart) throw new Refusal('conflict', 'This hub serves one command or a demo. Stop it first.');
          setImmediate(options.restart);
          return null;
        },
        onClose: (undo) => steps.push(undo),
      });

    if (crashed) await api.folders.sweep();
    budgets.start();
    if (restore) {
      store.transaction(() => budgets.handlers['pause.set']({ paused: true }));
      restore.finish();
    }
    sessions.reconcile();
    team.reconcile();

    let live: Promise<Live> | undefined;
    const loadLive = () => {
      live ??= import('./live.ts').then(({ createLive }) => createLive(store, sessions, api.board, notifier.look));
      return live;
    };
    const app = serveApp(fileURLToPath(new URL('./web', import.meta.url)));
    const visits = createVisits();
    const { names } = servers;
    const onRequest = createRequestListener({
      auth,
      names,
      url: api.farUrl,
      app,
      visits,
      holderOf: sessions.holderOf,
      dispatch: api.dispatch,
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
