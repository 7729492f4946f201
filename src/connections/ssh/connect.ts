import type { Duplex } from 'node:stream';
import ssh2, { type Client, type ClientErrorExtensions, type ServerHostKeyAlgorithm } from 'ssh2';
import { messageOf, Refusal } from '../../contract/index.ts';
import type { Target } from '../registry.ts';
import { type Hop, routeTo } from './config.ts';
import { describeKey, type KnownKey, knownKeys, remember } from './known-hosts.ts';
import { type Credentials, signIn } from './sign-in.ts';
import { UnknownHostKey } from './unknown-key.ts';

const KEEPALIVE_MS = 15_000;
/** By the key type that each proves, best first. */
const ALGORITHMS: [string, ServerHostKeyAlgorithm][] = [
  ['ssh-ed25519', 'ssh-ed25519'],
  ['ecdsa-sha2-nistp256', 'ecdsa-sha2-nistp256'],
  ['ecdsa-sha2-nistp384', 'ecdsa-sha2-nistp384'],
  ['ecdsa-sha2-nistp521', 'ecdsa-sha2-nistp521'],
  ['ssh-rsa', 'rsa-sha2-512'],
  ['ssh-rsa', 'rsa-sha2-256'],
];

/** A host has several keys, and shows the first that is asked for. So those that are known go first. */
function algorithmsFor(known: KnownKey[]): ServerHostKeyAlgorithm[] {
  const rank = (type: string) => (known.some((entry) => entry.type === type && !entry.revoked) ? 0 : 1);
  return ALGORITHMS.toSorted(([a], [b]) => rank(a) - rank(b)).map(([, algorithm]) => algorithm);
}

function objectionTo(key: Buffer, hop: Hop, known: KnownKey[], name: string): Error | undefined {
  const shown = describeKey(hop, key);
  const revoked = known.find((entry) => entry.revoked && entry.key.equals(key));
  if (revoked) return new Error(`the host key of ${shown.host} is revoked in ${revoked.place}`);
  const trusted = known.filter((entry) => !entry.revoked);
  if (trusted.some((entry) => entry.key.equals(key))) return undefined;
  if (!trusted[0]) return new UnknownHostKey(name, shown, () => remember(hop, key));
  return new Error(
    `the host key of ${shown.host} has changed, to ${shown.fingerprint}. Someone may be posing as it. If you know why it changed, remove the old key (${trusted[0].place}) with \`ssh-keygen -R '${shown.host}'\` and confirm the new one`,
  );
}

function describeFault(error: NodeJS.ErrnoException & ClientErrorExtensions, { host, port, timeoutMs }: Hop): string {
  if (error.level === 'client-timeout') return `${host}:${port} did not let it in within ${timeoutMs / 1000} s`;
  if (error.code === 'ECONNREFUSED') return `nothing listens on ${host}:${port}`;
  if (error.code === 'ENOTFOUND') return `the name ${host} is not known`;
  // A name with several addresses fails with one error for each, and no message of its own.
  return `${host}:${port}: ${error.message || error.code}`;
}

function enter(client: Client, hop: Hop, sock: Duplex | undefined, name: string, credentials: Credentials) {
  const known = knownKeys(hop);
  const auth = signIn(hop, credentials);
  let objection: Error | undefined;
  return new Promise<void>((resolve, reject) => {
    client
      .once('ready', resolve)
      .once('close', () => reject(objection ?? new Error(`${hop.knownAs} closed the connection`)))
      // This listener stays: a later error is followed by `close`, which is what the client's users hear.
      .on('error', (error) => {
        // After an agent's failure ssh2 goes on to the next way of signing in.
        if (error.level === 'agent') return;
        const problem = error.level === 'client-authentication' ? auth.problem() : describeFault(error, hop);
        reject(objection ?? new Error(problem));
        client.destroy();
      })
      .connect({
        host: hop.host,
        port: hop.port,
        sock,
        username: hop.user,
        readyTimeout: hop.timeoutMs,
        keepaliveInterval: KEEPALIVE_MS,
        algorithms: { serverHostKey: algorithmsFor(known) },
        authHandler: auth.handler,
        hostVerifier(key: Buffer) {
          objection = objectionTo(key, hop, known, name);
          return !objection;
        },
      })
      .setNoDelay(true);
  });
}

/** A stream to `host:port` as the SSH host sees it. */
export const forward = (client: Client, host: string, port: number) =>
  new Promise<Duplex>((resolve, reject) =>
    client.forwardOut('127.0.0.1', 0, host, port, (error, stream) =>
      error
        ? reject(new Error(`the SSH host cannot reach ${host}:${port} (${error.message.trim()})`))
        : resolve(stream),
    ),
  );

/** Signs in, through the jump hosts if there are any. All links close when one does, or when a signal aborts. */
export async function connect(
  target: Extract<Target, { kind: 'ssh' }>,
  env: Record<string, string>,
  signals: AbortSignal[],
): Promise<Client> {
  const clients: Client[] = [];
  const close = () => {
    for (const signal of signals) signal.removeEventListener('abort', close);
    for (const client of clients.splice(0).reverse()) client.destroy();
  };
  for (const signal of signals) signal.addEventListener('abort', close);
  try {
    const route = routeTo(target, env);
    let client: Client | undefined;
    for (const hop of route) {
      const sock = client && (await forward(client, hop.host, hop.port));
      for (const signal of signals) signal.throwIfAborted();
      client = new ssh2.Client().once('close', close);
      clients.push(client);
      // The password is the destination's, and no jump host gets to see it.
      await enter(client, hop, sock, target.name, hop === route.at(-1) ? target : { passphrase: target.passphrase });
    }
    return client as Client;
  } catch (error) {
    close();
    for (const signal of signals) signal.throwIfAborted();
    if (error instanceof UnknownHostKey) throw error;
    throw new Refusal('conflict', `Cannot connect to ${target.name}: ${messageOf(error).replace(/\.$/, '')}.`);
  }
}
