import { type Board, type BoardEvent, LiveClient, reduceBoard, type Session } from '../../contract/index.ts';
import { announce, forgetAnnounced } from '../changes/live.ts';
import { followProjects } from '../projects/live.ts';
import { launch } from '../team/signals.ts';
import { refreshUsage } from '../usage/live.ts';
import { call, queryClient } from './api.ts';
import { batched, createStore, useStore } from './store.ts';

/** Undefined until the first snapshot. Views are rendered only after it. */
export const board = createStore<Board | undefined>(undefined);
export const connected = createStore(true);
const tails = createStore<Record<string, string>>({});

let client: LiveClient | undefined;

export function liveClient(): LiveClient {
  if (!client) throw new Error('Not signed in');
  return client;
}

/** The board leaves archived sessions out, so they are fetched, and again when one comes, changes or goes. */
function changesArchive(event: BoardEvent): boolean {
  if (event.type !== 'session.changed') return event.type === 'session.deleted';
  return event.session.archived || !board.get()?.sessions.some(({ id }) => id === event.session.id);
}

export function connect(token: string): void {
  client?.close();
  client = new LiveClient({
    url: location.origin,
    token,
    WebSocket,
    onStatus(isConnected) {
      // A socket does not say why it was refused; an operation does, and signs this page out.
      if (!isConnected) call('settings.get', {}).catch(() => {});
      connected.set(isConnected);
    },
  });
  const change = batched(board);
  client.subscribe('board', (frame) => {
    if (frame.type === 'tails') return tails.set({ ...tails.get(), ...frame.tails });
    if (frame.type === 'snapshot') {
      if (!board.get()) return board.set(frame.board);
      void forgetAnnounced(queryClient.invalidateQueries());
      return change(() => frame.board);
    }
    const { event } = frame;
    if (event.type === 'list.changed') {
      const refetched = queryClient.invalidateQueries({
        predicate: ({ queryKey }) => String(queryKey[0]).startsWith(`${event.resource}.`),
      });
      if (event.resource === 'changes') void forgetAnnounced(refetched);
    }
    if (event.type === 'digest.sent') {
      void import('../notify/browser.ts').then(({ showDigest }) => showDigest(event.channelId, event.digest));
    }
    followProjects(event);
    if (event.type === 'relay.fired') launch(event.relay);
    refreshUsage(event);
    if (event.type === 'changeset.changed') announce(event.changeSet);
    if (event.type === 'list.changed' && event.resource === 'provider') {
      void queryClient.invalidateQueries({ queryKey: ['doctor.run'] });
    }
    if (changesArchive(event)) {
      for (const name of ['session.list', 'session.get']) void queryClient.invalidateQueries({ queryKey: [name] });
    }
    return change((current) => current && reduceBoard(current, event));
  });
}

export const useBoard = <Part>(select: (board: Board) => Part): Part =>
  useStore(board, (value) => select(value as Board));

/** Undefined for a session that is archived or deleted. */
export const useSession = (id: string): Session | undefined =>
  useBoard(({ sessions }) => sessions.find((session) => session.id === id));

/** The last words of what a session is writing or last wrote. */
export const useTail = (id: string): string | undefined => useStore(tails, (all) => all[id]);
