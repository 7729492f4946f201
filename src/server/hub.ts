import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { fileURLToPath } from 'node:url';
import { type Board, type Handlers, messageOf, Refusal } from '../contract/index.ts';
import { createFolders } from '../folders/index.ts';
import { layoutHandlers } from '../layouts/index.ts';
import { createProviders, Processes } from '../providers/index.ts';
import { createSessions } from '../sessions/index.ts';
import { createSettings } from '../settings/index.ts';
import { type Clock, lockDataDir, Store, systemClock } from '../store/index.ts';
import { type HubAddress, hasAddress, removeAddress, writeAddress } from './address.ts';
import { serveApp } from './app-files.ts';
import { createAuth } from './auth.ts';
import { prepareDataDir } from './data-dir.ts';
import { createDispatch } from './dispatch.ts';
import { runDoctor } from './doctor.ts';
import { createRequestListener } from './http.ts';
import type { Live } from './live.ts';
import { isLoopback } from './origin.ts';
import { createUpgradeListener } from './upgrade.ts';

export interface HubOptions {
  dataDir: string;
  /** 0 takes any free port. */
  port: number;
  host?: string;
  /** What the agent programs inherit. */
  env?: NodeJS.ProcessEnv;
  clock?: Clock;
  /** A hub that serves one command leaves the messages that were waiting alone. */
  temporary?: boolean;
  demo?: boolean;
}

export interface Hub extends HubAddress {
  signInLink(): string;
  /** Interrupts the running turns, ends every process and lets go of the data folder. */
  close(): Promise<void>;
}

async function listen(server: Server, host: string, port: number): Promise<string> {
  await once(server.listen(port, host), 'listening').catch((error: NodeJS.ErrnoException) => {
    const problem = error.code === 'EADDRINUSE' ? 'another program is using it' : messageOf(error);
    throw new Refusal('conflict', `Cannot listen on port ${port}: ${problem}. Choose another with --port.`, 'port');
  });
  return `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
}

export async function startHub(options: HubOptions): Promise<Hub> {
  const { host = '127.0.0.1', env = process.env, clock = systemClock } = options;
  if (!isLoopback(host)) {
    throw new Refusal(
      'invalid',
      `The hub can run commands, so it listens on loopback only, not on ${host}. Reach it through an SSH tunnel.`,
      'host',
    );
  }
  const dataDir = prepareDataDir(options.dataDir);
  /** Undone last first, on close or if the start fails. */
  const steps: (() => unknown)[] = [lockDataDir(dataDir)];
  const close = async () => {
    for (const undo of steps.splice(0).reverse()) await undo();
  };

  try {
    const processes = Processes.of(dataDir);
    if (hasAddress(dataDir)) await processes.kill();
    const store = new Store(dataDir);
    steps.push(() => store.close());

    let url = '';
    const settings = createSettings(store);
    const folders = createFolders(store, dataDir);
    const providers = createProviders(store, { dataDir, env, processes });
    const sessions = createSessions({
      store,
      clock,
      dataDir,
      folders,
      providers,
      settings: settings.get,
      mcpUrl: () => `${url}/mcp`,
    });
    const auth = createAuth(store, clock, () => url);
    const board = (): Board => ({ ...sessions.board(), settings: settings.get(), demo: options.demo ?? false });
    const handlers: Handlers = {
      ...auth.handlers,
      ...settings.handlers,
      ...layoutHandlers(store),
      ...folders.handlers,
      ...providers.handlers,
      ...sessions.handlers,
      'board.get': board,
      'doctor.run': () => runDoctor(providers),
    };

    let live: Promise<Live> | undefined;
    const loadLive = () => {
      live ??= import('./live.ts').then(({ createLive }) => createLive(store, sessions, board));
      return live;
    };
    const app = serveApp(fileURLToPath(new URL('./web', import.meta.url)));
    const server = createServer(
      createRequestListener({
        auth,
        app,
        holderOf: sessions.holderOf,
        dispatch: createDispatch(store, clock, handlers),
      }),
    );
    server.on('upgrade', createUpgradeListener(auth, loadLive));
    url = await listen(server, host, options.port);

    const address = { url, token: auth.cliToken, pid: process.pid };
    steps.push(async () => {
      server.close();
      await sessions.close();
      (await live)?.close();
      server.closeAllConnections();
      await providers.close();
      await processes.kill();
      removeAddress(dataDir);
    });
    writeAddress(dataDir, address);
    sessions.start({ backlog: !options.temporary });
    return { ...address, signInLink: auth.link, close };
  } catch (error) {
    await close();
    throw error;
  }
}
