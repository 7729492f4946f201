import { useSyncExternalStore } from 'react';

export interface Store<T> {
  get(): T;
  set(value: T): void;
  subscribe(listener: () => void): () => void;
}

/** A value outside React. */
export function createStore<T>(initial: T): Store<T> {
  let value = initial;
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const listener of listeners) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

/** Whatever `select` returns must keep its identity while its part is unchanged. */
export function useStore<T, Part = T>(store: Store<T>, select?: (value: T) => Part): Part {
  return useSyncExternalStore(store.subscribe, () => (select ? select(store.get()) : (store.get() as unknown as Part)));
}

/** A store that this browser remembers. */
export function createPreference<T>(key: string, initial: T): Store<T> {
  const saved = localStorage.getItem(`crewdeck.${key}`);
  const store = createStore<T>(saved === null ? initial : JSON.parse(saved));
  store.subscribe(() => {
    try {
      localStorage.setItem(`crewdeck.${key}`, JSON.stringify(store.get()));
    } catch {
      // A value beyond the browser's quota lasts as long as the page; an older one must not come back in its place.
      localStorage.removeItem(`crewdeck.${key}`);
    }
  });
  return store;
}

/** Gathers changes to a store and applies them together, so that a burst of frames renders once. */
export function batched<T>(store: Store<T>): (change: (value: T) => T) => void {
  let changes: ((value: T) => T)[] = [];
  const apply = () => {
    const batch = changes;
    changes = [];
    store.set(batch.reduce((value, change) => change(value), store.get()));
  };
  return (change) => {
    changes.push(change);
    // A hidden tab gets no animation frames, and its title must still count the approvals.
    if (document.hidden) apply();
    else if (changes.length === 1) requestAnimationFrame(apply);
  };
}
