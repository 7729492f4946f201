import { eq } from 'drizzle-orm';
import { type Handlers, Refusal } from '../contract/index.ts';
import { type Clock, newSecret, type Store } from '../store/index.ts';
import { sha256 } from './hash.ts';
import { tokens } from './tables.ts';

const LINK_MS = 10 * 60_000;

export type Auth = ReturnType<typeof createAuth>;

/** Who is the user. Secrets are compared as hashes, so the time that a comparison takes tells nothing about them. */
export function createAuth(store: Store, clock: Clock, hubUrl: () => string) {
  const cliToken = newSecret();
  const cliHash = sha256(cliToken);
  /** When each unused sign-in code expires, by hash. */
  const codes = new Map<string, number>();

  function isUser(token: string | undefined): boolean {
    if (!token) return false;
    const hash = sha256(token);
    return hash === cliHash || store.db.select().from(tokens).where(eq(tokens.hash, hash)).get() !== undefined;
  }

  /** The code is in the fragment, which a browser sends to no server. */
  function link(): string {
    for (const [hash, expiry] of codes) if (expiry < clock.now()) codes.delete(hash);
    const code = newSecret();
    codes.set(sha256(code), clock.now() + LINK_MS);
    return `${hubUrl()}/#signin=${code}`;
  }

  const handlers = {
    'auth.link': () => ({ url: link() }),
    'auth.redeem': ({ code }) => {
      const expiry = codes.get(sha256(code)) ?? 0;
      codes.delete(sha256(code));
      if (expiry < clock.now()) {
        throw new Refusal(
          'unauthorized',
          'This sign-in link was used or has expired. Run `crewdeck open` for a new one.',
        );
      }
      const token = newSecret();
      store.db
        .insert(tokens)
        .values({ hash: sha256(token), createdAt: clock.now() })
        .run();
      return { token };
    },
  } satisfies Partial<Handlers>;

  return { cliToken, isUser, link, handlers };
}
