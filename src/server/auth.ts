import { type Handlers, PAIRING_MINUTES, Refusal } from '../contract/index.ts';
import { type Clock, newSecret, type Store } from '../store/index.ts';
import { type Connection, createCredentials } from './credentials.ts';
import type { Caller } from './dispatch.ts';
import { sha256 } from './hash.ts';
import { createOffers } from './offers.ts';

const LINK_MS = 10 * 60_000;

interface Dependencies {
  store: Store;
  clock: Clock;
  /** Where a browser on this machine finds the hub, and where other devices do, if they can. */
  urls(): { browserUrl: string; publicUrl: string | undefined };
  /** Runs in the transaction in which a credential is revoked or expires. */
  onRemoved(credentialId: string): void;
}

export type Auth = ReturnType<typeof createAuth>;

/** The secret is in the fragment, which a browser sends to no server. */
const linkTo = (url: string, secret: string) => `${url}/#signin=${secret}`;

/** Who is calling. Secrets are compared as hashes, so the time that a comparison takes tells nothing about them. */
export function createAuth({ store, clock, urls, onRemoved }: Dependencies) {
  const [cliToken, outsideToken] = [newSecret(), newSecret()];
  const ofThisRun = new Map<string, Caller>([
    [sha256(cliToken), { type: 'user' }],
    [sha256(outsideToken), { type: 'outside' }],
  ]);
  const offers = createOffers(clock);
  const credentials = createCredentials(store, clock, (id) => {
    offers.withdrawAllOf(id);
    onRemoved(id);
  });

  /** `connection` is cut if the token is revoked while it is open. */
  function admit(token: string | undefined, connection: Connection): Caller {
    if (!token) return { type: 'stranger' };
    const hash = sha256(token);
    const known = ofThisRun.get(hash);
    if (known) return known;
    const stored = credentials.use(hash, connection);
    if (stored?.kind === 'runner') return { type: 'runner' };
    return stored ? { type: 'user', credential: { id: stored.id, kind: stored.kind } } : { type: 'stranger' };
  }

  const link = (madeBy?: string) => linkTo(urls().browserUrl, offers.link(LINK_MS, madeBy).secret);

  const handlers = {
    'auth.link': (_, { credential }) => ({ url: link(credential?.id) }),
    'auth.pair': (_, { credential }) => {
      const { publicUrl } = urls();
      if (!publicUrl) {
        throw new Refusal(
          'conflict',
          'Only this machine can reach the hub. Put it behind a proxy or tunnel and start it with `--public-url`, or give it `--host`, `--tls-cert` and `--tls-key`.',
        );
      }
      const { secret, code, expiresAt } = offers.withCode(PAIRING_MINUTES * 60_000, credential?.id);
      return { url: linkTo(publicUrl, secret), code, expiresAt };
    },
    'auth.redeem': ({ code, name }, { credential, peer = '' }) => {
      offers.take(code, peer);
      return { token: credential?.kind === 'device' ? null : credentials.create('device', name).token };
    },
    'device.list': (_, { credential }) => credentials.list('device', credential?.id),
    'device.rename': ({ device, name }) => credentials.rename('device', device, name),
    'device.revoke': ({ device }) => credentials.revoke('device', device),
    'token.list': (_, { credential }) => credentials.list('api', credential?.id),
    'token.create': ({ name, runner }) => credentials.create(runner ? 'runner' : 'api', name),
    'token.revoke': ({ token }) => credentials.revoke('api', token),
  } satisfies Partial<Handlers>;

  return { cliToken, outsideToken, admit, link, handlers, close: credentials.close };
}
