import { type ComponentType, useEffect } from 'react';
import { createStore, useStore } from '../data/store.ts';

/**
 * A component whose code is fetched on first use, or by `preload`. Unlike `lazy` it shows as soon as the code is there:
 * React holds a Suspense fallback for 300 ms, many times what a fetch from the hub takes.
 */
export function onDemand<Props extends object>(load: () => Promise<{ default: ComponentType<Props> }>) {
  const loaded = createStore<{ Component?: ComponentType<Props>; error?: unknown }>({});
  let loading: Promise<void> | undefined;
  function preload(): Promise<void> {
    loading ??= load().then(
      (module) => loaded.set({ Component: module.default }),
      (error: unknown) => loaded.set({ error }),
    );
    return loading;
  }
  // biome-ignore lint/correctness/noComponentHookFactories: called once for each module, as `lazy` is
  function OnDemand(props: Props) {
    const { Component, error } = useStore(loaded);
    useEffect(() => void preload(), []);
    if (error) throw error;
    return Component && <Component {...props} />;
  }
  return Object.assign(OnDemand, { preload });
}
