import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Provider, Refusal } from '../../contract/index.ts';
import { expandHome, localHost } from '../../folders/index.ts';
import { type Driver, loadDriver, Processes } from '../../providers/index.ts';
import { createSerial, lockDataDir, newId } from '../../store/index.ts';
import { createEndpoint } from './endpoint.ts';

/** The runner's own credentials, which no agent or command inherits. */
const OWN_VARIABLE = /^(CREWDECK_TOKEN$|TEMPORAL_)/;
const ID_FILE = 'runner-id';
/** What attempts leave behind if the runner is killed. */
const SCRATCH = ['cards', 'files', 'private/checkpoints', 'private/run'];

export type Site = Awaited<ReturnType<typeof openSite>>;

function claimDirectory(path: string) {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  const dataDir = realpathSync(path);
  const idFile = join(dataDir, ID_FILE);
  if (!existsSync(idFile)) {
    if (readdirSync(dataDir).some((name) => name !== 'lost+found')) {
      const problem = "it holds other files. Name an empty or new directory, and not a hub's";
      throw new Refusal('invalid', `${path} cannot be a runner's data folder: ${problem}.`, 'dataDir');
    }
    writeFileSync(idFile, newId('runner'));
  }
  chmodSync(dataDir, 0o700);
  const privateDir = join(dataDir, 'private');
  mkdirSync(privateDir, { recursive: true });
  const unlock = lockDataDir(privateDir, `A runner is already running on ${dataDir}. Pass another --data-dir.`);
  return { dataDir, privateDir, unlock, runnerId: readFileSync(idFile, 'utf8').trim() };
}

/** A runner's machine: its data folder, of which `private` is closed to agents, and its agent programs. */
export async function openSite(path: string, given: Record<string, string>) {
  const { dataDir, privateDir, unlock, runnerId } = claimDirectory(path);
  const env = Object.fromEntries(Object.entries(given).filter(([name]) => !OWN_VARIABLE.test(name)));
  const processes = Processes.of(dataDir);
  const host = localHost(privateDir, { ...env, ...processes.env });
  const drivers = new Map<string, Promise<Driver>>();
  async function clear(): Promise<void> {
    await processes.kill();
    await Promise.all(SCRATCH.map((name) => host.remove(join(dataDir, name))));
  }
  await clear();
  const endpoint = await createEndpoint();

  return {
    dataDir,
    runnerId,
    env,
    processes,
    host,
    endpoint,
    serially: createSerial(),
    /** A provider's variables may be secrets, so the hub sends only their names. */
    async driverOf({ id, kind, preset, command, args, envNames }: Provider): Promise<Driver> {
      const missing = envNames.filter((name) => env[name] === undefined);
      if (missing.length > 0)
        throw new Error(`The provider ${id} needs ${missing.join(', ')} in the runner's environment.`);
      const key = JSON.stringify([id, kind, preset, command, args]);
      const program = command && expandHome(command, host.home);
      const options = () => ({
        id,
        preset,
        command: program,
        args,
        env,
        dataDir: privateDir,
        processes: processes.branch(),
      });
      const driver = drivers.get(key) ?? loadDriver(kind, options);
      drivers.set(key, driver);
      return driver;
    },
    async close(): Promise<void> {
      endpoint.close();
      await Promise.allSettled([...drivers.values()].map(async (driver) => (await driver).close()));
      await clear();
      unlock();
    },
  };
}
