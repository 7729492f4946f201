import { eq } from 'drizzle-orm';
import { type Handlers, Refusal } from '../contract/index.ts';
import type { Store } from '../store/index.ts';
import { layouts } from './tables.ts';

export function layoutHandlers(store: Store) {
  const { db } = store;
  const changed = () => store.emit('board', { type: 'list.changed', resource: 'layout' });
  return {
    'layout.list': () => db.select().from(layouts).orderBy(layouts.name).all(),
    'layout.save': ({ name, state }) => {
      db.insert(layouts).values({ name, state }).onConflictDoUpdate({ target: layouts.name, set: { state } }).run();
      // The layout in use is saved on every move, and is read only when a page loads.
      if (name) changed();
      return null;
    },
    'layout.remove': ({ name }) => {
      const { changes } = db.delete(layouts).where(eq(layouts.name, name)).run();
      if (!changes) throw new Refusal('not_found', `There is no layout named "${name}".`, 'name');
      changed();
      return null;
    },
  } satisfies Partial<Handlers>;
}
