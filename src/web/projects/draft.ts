import { createPreference, useStore } from '../data/store.ts';

const drafts = createPreference<Record<string, object>>('projects.drafts', {});
const UNTOUCHED = {};

const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);
const without = (edits: object, base: object) =>
  Object.fromEntries(Object.entries(edits).filter(([field, value]) => !same(value, Reflect.get(base, field))));

function keep(key: string, edits: object): void {
  const { [key]: _, ...others } = drafts.get();
  drafts.set(Object.keys(edits).length > 0 ? { ...others, [key]: edits } : others);
}

/**
 * What the user has changed, laid over `saved`. Fields that they have not touched follow live updates, and the others
 * outlast those, a closed view and a reload.
 */
export function useDraft<Fields extends object>(key: string, saved: Fields) {
  const edits: Partial<Fields> = useStore(drafts, (all) => all[key] ?? UNTOUCHED);
  const current = () => drafts.get()[key] ?? UNTOUCHED;
  return {
    edits,
    value: { ...saved, ...edits } as Fields,
    dirty: edits !== UNTOUCHED,
    change: (part: Partial<Fields>) => keep(key, without({ ...current(), ...part }, saved)),
    /** Forgets the edits of this render. What has been typed since then stays. */
    settle: () => keep(key, without(current(), edits)),
  };
}
