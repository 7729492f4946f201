import { messageOf } from '../../contract/index.ts';
import { call, queryClient, token } from '../data/api.ts';
import { board, connect, connected, liveClient } from '../data/live.ts';
import { createStore } from '../data/store.ts';

/** Why the latest link did not work. It matters only to a browser that is not signed in already. */
export const linkProblem = createStore<string | undefined>(undefined);

async function redeemLink(): Promise<void> {
  const code = new URLSearchParams(location.hash.slice(1)).get('signin');
  if (!code) return;
  history.replaceState(null, '', location.pathname + location.search);
  try {
    const redeemed = await call('auth.redeem', { code });
    linkProblem.set(undefined);
    // A page that is live keeps its token, and with it its socket and what is typed in it.
    if (!(token.get() && board.get() && connected.get())) token.set(redeemed.token);
  } catch (error) {
    linkProblem.set(messageOf(error));
  }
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
