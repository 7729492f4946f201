import type { Handlers, Settings } from '../contract/index.ts';
import type { Store } from '../store/index.ts';
import { settings } from './tables.ts';

const defaults: Settings = {
  parallel: true,
  idleMinutes: 10,
  streamWarning: 6,
  fileWaitSeconds: 90,
  keepDays: 30,
  keepMegabytes: 1024,
  relayWindowMinutes: 15,
  relaysOneWay: 3,
  relaysPerPair: 4,
  relaysPerSender: 8,
  teamCreations: 5,
  spawnsPerAgent: 60,
  subagentsAtOnce: 5,
  subagentDepth: 2,
};

export function createSettings(store: Store) {
  const read = (): Settings => {
    const rows = store.db.select().from(settings).all();
    return { ...defaults, ...Object.fromEntries(rows.map(({ key, value }) => [key, value])) };
  };
  let current = read();

  const handlers = {
    'settings.get': () => current,
    'settings.update': (changes) => {
      for (const [key, value] of Object.entries(changes)) {
        store.db
          .insert(settings)
          .values({ key, value })
          .onConflictDoUpdate({ target: settings.key, set: { value } })
          .run();
      }
      const changed = read();
      store.emit('board', { type: 'settings.changed', settings: changed });
      return changed;
    },
  } satisfies Partial<Handlers>;

  store.listen((_, event) => {
    if (event.type === 'settings.changed') current = event.settings;
  });

  return { get: () => current, handlers };
}
