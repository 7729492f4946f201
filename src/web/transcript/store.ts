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
  loadOlder(limit?: number): Promise<void>;
  /** Follows the session until every holder has called the result. */
  hold(): () => void;
}

const EMPTY: TranscriptState = { items: [], mailbox: [], loaded: false };
/** A store lives as long as a view has it. A hidden panel holds no subscription, and still keeps its place. */
const transcripts = new Map<string, WeakRef<SharedTranscript>>();

const isUnderWay = (item: Item) =>
  ('streaming' in item && item.streaming) || ('status' in item && item.status === 'running');

/** The loaded items that lead up to a fresh snapshot without a gap, and cannot have changed since. */
function stillValid(loaded: Item[], [first]: Item[]): Item[] {
  // After a rewind, another turn's item may have the same number.
  const joint = loaded.findIndex(({ n, turnId }) => n === first?.n && turnId === first.turnId);
  const older = loaded.slice(0, Math.max(0, joint));
  return older.slice(older.findLastIndex(isUnderWay) + 1);
}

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
      if (frame.type === 'snapshot') {
        const { items, mailbox } = frame.transcript;
        return change((state) => ({ items: [...stillValid(state.items, items), ...items], mailbox, loaded: true }));
      }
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
        if (--holders === 0) unsubscribe();
      };
    },
    async loadOlder(limit = PAGE_ITEMS) {
      const before = store.get().items[0]?.n ?? 1;
      if (before === 1 || overtaken) return;
      const newer = new Map<number, Item>();
      overtaken = newer;
      const page = await call('session.transcript', { id, before, limit }).catch(messageOf);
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
    const shared = transcripts.get(id)?.deref() ?? createTranscript(id);
    transcripts.set(id, new WeakRef(shared));
    return shared;
  }, [id]);
  useEffect(() => transcript.hold(), [transcript]);
  return transcript;
}
