import { useEffect, useMemo } from 'react';
import { type Item, messageOf, reduceTranscript, sessionTopic, type Transcript } from '../../contract/index.ts';
import { call } from '../data/api.ts';
import { liveClient } from '../data/live.ts';
import { batched, createStore, type Store } from '../data/store.ts';

const PAGE_ITEMS = 200;

interface TranscriptState extends Transcript {
  loaded: boolean;
  /** Why the page of older items did not come. */
  olderError?: string;
}

export interface SharedTranscript extends Store<TranscriptState> {
  loadOlder(): Promise<void>;
  /** Follows the session until every holder has called the result. */
  hold(): () => void;
}

const EMPTY: TranscriptState = { items: [], mailbox: [], loaded: false };
const transcripts = new Map<string, SharedTranscript>();

function createTranscript(id: string): SharedTranscript {
  const store = createStore(EMPTY);
  const change = batched(store);
  let holders = 0;
  let unsubscribe: () => void;
  /** Set while a page is under way: the items that changed meanwhile, of which the page may hold an older state. */
  let overtaken: Map<number, Item> | undefined;

  const subscribe = () =>
    liveClient().subscribe(sessionTopic(id), (frame) => {
      if (frame.type === 'gone') return change(() => ({ ...EMPTY, loaded: true }));
      if (frame.type === 'snapshot') return change(() => ({ ...frame.transcript, loaded: true }));
      const event = frame.type === 'event' ? frame.event : frame;
      change((state) => {
        if (event.type === 'item.changed') overtaken?.set(event.item.n, event.item);
        return { ...state, ...reduceTranscript(state, event) };
      });
    });

  return {
    ...store,
    hold() {
      if (holders++ === 0) unsubscribe = subscribe();
      return () => {
        if (--holders > 0) return;
        unsubscribe();
        change(() => EMPTY);
      };
    },
    async loadOlder() {
      const before = store.get().items[0]?.n ?? 1;
      if (before === 1 || overtaken) return;
      const newer = new Map<number, Item>();
      overtaken = newer;
      const page = await call('session.transcript', { id, before, limit: PAGE_ITEMS }).catch(messageOf);
      overtaken = undefined;
      const state = store.get();
      if (typeof page === 'string') return store.set({ ...state, olderError: page });
      // After a fresh snapshot, the page would leave a gap.
      const older = state.items[0]?.n === before ? page.items.map((item) => newer.get(item.n) ?? item) : [];
      store.set({ ...state, items: [...older, ...state.items], olderError: undefined });
    },
  };
}

/** A topic has one listener, so all that shows a session shares one store. Read it with `useStore`. */
export function useTranscript(id: string): SharedTranscript {
  const transcript = useMemo(() => {
    const shared = transcripts.get(id) ?? createTranscript(id);
    transcripts.set(id, shared);
    return shared;
  }, [id]);
  useEffect(() => transcript.hold(), [transcript]);
  return transcript;
}
