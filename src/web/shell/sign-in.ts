import { messageOf } from '../../contract/index.ts';
import { call, queryClient, token } from '../data/api.ts';
import { connect, liveClient } from '../data/live.ts';
import { createStore } from '../data/store.ts';
import { deviceName } from './device-name.ts';

/** Why the latest link did not work. It matters only to a browser that is not signed in already. */
export const linkProblem = createStore<string | undefined>(undefined);

/** A page that is signed in keeps its token, and with it its socket and what is typed in it. */
export async function redeem(code: string): Promise<void> {
  const redeemed = await call('auth.redeem', { code, name: deviceName() });
  linkProblem.set(undefined);
  if (redeemed.token) token.set(redeemed.token);
}

export const codeIn = (link: string) => new URLSearchParams(link.split('#')[1]).get('signin');

async function redeemLink(): Promise<void> {
  const code = codeIn(location.hash);
  if (!code) return;
  history.replaceState(null, '', location.pathname + location.search);
  await redeem(code).catch((error: unknown) => linkProblem.set(messageOf(error)));
}

/** Redeems a link in the address, now and whenever one arrives, and keeps a socket open while there is a token. */
export async function signIn(): Promise<void> {
  addEventListener('hashchange', redeemLink);
  await redeemLink();
  let inUse: string | null = null;
  const follow = () => {
    if (token.get() === inUse) return;
    inUse = token.get();
    if (!inUse) return liveClient().close();
    connect(inUse);
    // The first paint needs them, so they travel while the socket opens.
    for (const name of ['layout.list', 'folder.list'] as const) {
      void queryClient.prefetchQuery({ queryKey: [name, {}], queryFn: () => call(name, {}) });
    }
  };
  token.subscribe(follow);
  follow();
}
