import { createClient, LiveClient } from '../../contract/index.ts';
import { createPreference, createStore } from './store.ts';

/** In localStorage, which unlike a cookie belongs to this exact origin. Null: signed out. */
export const token = createPreference<string | null>('token', null);
export const connected = createStore(true);
/** Undefined while signed out. */
export const socket = createStore<LiveClient | undefined>(undefined);

export const call = createClient(async (path, headers, body) => {
  const response = await fetch(path, { method: 'POST', headers, body });
  if (response.status === 401 && path !== '/api/auth.redeem') token.set(null);
  return { status: response.status, text: await response.text() };
}, token.get);

function onStatus(isConnected: boolean): void {
  // A socket does not say why it was refused; an operation does, and signs this page out.
  if (!isConnected) call('settings.get', {}).catch(() => {});
  connected.set(isConnected);
}

/** Keeps a socket open while there is a token. */
export function followToken(): void {
  let inUse: string | null = null;
  const follow = () => {
    if (token.get() === inUse) return;
    inUse = token.get();
    socket.get()?.close();
    socket.set(inUse ? new LiveClient({ url: location.origin, token: inUse, WebSocket, onStatus }) : undefined);
  };
  token.subscribe(follow);
  follow();
}
