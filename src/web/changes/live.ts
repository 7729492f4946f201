import type { Query } from '@tanstack/react-query';
import type { ChangeSetSummary } from '../../contract/index.ts';
import { queryClient } from '../data/api.ts';
import { batched, createStore } from '../data/store.ts';

const PAUSE_MS = 250;

/** What the hub has announced since the lists were fetched. It is laid over them, so an event costs them no request. */
export const announced = createStore<ReadonlyMap<string, ChangeSetSummary>>(new Map());
const change = batched(announced);
const stale = new Set<unknown>();
let fetching = false;

/** One round at a time, with a pause after it, however fast the agents write. */
async function refetchFiles(): Promise<void> {
  if (fetching) return;
  fetching = true;
  while (stale.size > 0) {
    const ids = new Set(stale);
    stale.clear();
    const predicate = ({ queryKey }: Query) => ids.has((queryKey[1] as { id: string }).id);
    // A first fetch that is under way may have been answered before the change.
    await queryClient.cancelQueries({ queryKey: ['changes.get'], predicate });
    await queryClient.invalidateQueries({ queryKey: ['changes.get'], predicate });
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  }
  fetching = false;
}

export function announce(set: ChangeSetSummary): void {
  change((all) => new Map(all).set(set.id, set));
  stale.add(set.id);
  void refetchFiles();
}

/** Once the lists have been fetched again, they know better than anything announced before. */
export async function forgetAnnounced(refetched: Promise<void>): Promise<void> {
  const old = new Set(announced.get().values());
  await refetched;
  change((all) => new Map([...all].filter(([, set]) => !old.has(set))));
}
