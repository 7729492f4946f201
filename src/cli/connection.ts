import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { AGENT_VARIABLE, type Call, createClient, type Post, Refusal, USER_BRANCH } from '../contract/index.ts';
import { type HubAddress, readAddress, VISIT_PATH } from '../server/address.ts';
import type { Hub } from '../server/index.ts';
import { note } from './output.ts';
import { onSignal } from './signals.ts';

export interface Connection extends HubAddress {
  call: Call;
  /** The hub runs inside this command. */
  own: boolean;
}

const START_TRIES = 50;
const START_RETRY_MS = 100;
const QUIET_WAIT_MS = 1000;

/** Unlike `fetch`, `node:http` is loaded already and lets a reply take as long as a turn does. */
export const postTo =
  (url: string, signal?: AbortSignal): Post =>
  (path, headers, body) =>
    new Promise((resolve, reject) => {
      const sent = request(url + path, { method: 'POST', headers, agent: false, signal }, (response) => {
        text(response).then((reply) => resolve({ status: response.statusCode ?? 0, text: reply }), reject);
      });
      sent.on('error', reject).end(body);
    });

export const connectTo = ({ url, token, outsideToken, pid, temporary }: HubAddress): Connection => ({
  url,
  token,
  outsideToken,
  pid,
  temporary,
  own: pid === process.pid,
  call: createClient(postTo(url), () => token),
});

export function assertNotAgent(): void {
  const tag = process.env[AGENT_VARIABLE];
  if (tag && !tag.includes(`/${USER_BRANCH}/`))
    throw new Refusal('forbidden', 'This command acts as the user, and is refused inside an agent.');
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** After a crash the address stays behind, and its port may have gone to another program. */
function runningHub(dataDir: string): HubAddress | undefined {
  assertNotAgent();
  const address = readAddress(dataDir);
  return address && isAlive(address.pid) ? address : undefined;
}

export function connect(dataDir: string): Connection {
  const address = runningHub(dataDir);
  if (!address) throw new Refusal('unreachable', `No hub is running on ${dataDir}. Start one with \`crewdeck serve\`.`);
  return connectTo(address);
}

/** Resolves once a hub that was asked to restart has done so. */
export async function restarted(dataDir: string, old: HubAddress): Promise<void> {
  while ((readAddress(dataDir)?.token ?? old.token) === old.token) {
    if (!isAlive(old.pid)) throw new Refusal('unreachable', 'The hub did not start again. Its own output says why.');
    await sleep(START_RETRY_MS);
  }
}

/** Keeps a hub from closing until the result is called. Undefined: it does not answer. */
const visit = ({ url, token }: HubAddress) =>
  new Promise<(() => void) | undefined>((resolve) => {
    const options = { method: 'POST', headers: { authorization: `Bearer ${token}` }, agent: false };
    const sent = request(url + VISIT_PATH, options, (response) => {
      resolve(response.resume().statusCode === 200 ? () => sent.destroy() : undefined);
    });
    sent.on('error', () => resolve(undefined)).end();
  });

/** Other commands may have found this command's hub and be using it. */
async function closeWhenUnused(hub: Hub): Promise<void> {
  const hint = setTimeout(
    note,
    QUIET_WAIT_MS,
    'Waiting for other commands that use this hub. Ctrl-C ends their turns.',
  );
  let restoreSignals = () => {};
  await new Promise<void>((resolve) => {
    restoreSignals = onSignal(resolve);
    void hub.visitsEnded().then(resolve);
  });
  clearTimeout(hint);
  await hub.close().finally(restoreSignals);
}

/** Runs `work` on the running hub or, if there is none, on one that lasts as long as the work. */
export async function withAnyHub<T>(dataDir: string, work: (hub: Connection) => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    const address = runningHub(dataDir);
    const leave = address && (await visit(address));
    if (leave) return work(connectTo(address)).finally(leave);
    const { startHub } = await import('../server/index.ts');
    const hub = await startHub({ dataDir, port: 0, temporary: true }).catch((error: unknown) => {
      // Another hub holds the folder and has not said yet where it listens.
      if (!(error instanceof Refusal && error.code === 'conflict' && tries < START_TRIES)) throw error;
    });
    if (hub) return work(connectTo(hub)).finally(() => closeWhenUnused(hub));
    await sleep(START_RETRY_MS);
  }
}
