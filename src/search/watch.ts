import type { HitKind } from '../contract/index.ts';
import type { Store } from '../store/index.ts';

interface Watched {
  table: string;
  owner: string;
  part?: string;
  /** When an update changes what is searched. */
  changed: string;
}

const differ = (...columns: string[]) => columns.map((name) => `old.${name} is not new.${name}`).join(' or ');

const WATCHED: Record<HitKind, Watched> = {
  session: { table: 'sessions', owner: 'id', changed: differ('title') },
  card: { table: 'cards', owner: 'id', changed: differ('title', 'description', 'note') },
  note: { table: 'notes', owner: 'folder_id', part: 'topic', changed: differ('text') },
  report: { table: 'reports', owner: 'id', changed: differ('title', 'markdown') },
  transcript: { table: 'items', owner: 'session_id', part: 'n', changed: `new.body ->> 'streaming' is not 1` },
};

/**
 * Marks an entry stale in the transaction that changes its thing, whichever code or cascade does so. The triggers are
 * temporary, as a migration that rebuilds a table would silently drop stored ones.
 */
export function watchSources(sqlite: Store['sqlite']): void {
  for (const [kind, { table, owner, part, changed }] of Object.entries(WATCHED)) {
    for (const [event, row, condition] of [
      ['insert', 'new', 'true'],
      ['update', 'new', changed],
      ['delete', 'old', 'true'],
    ]) {
      const key = `'${kind}', ${row}.${owner}, ${part ? `${row}.${part}` : "''"}`;
      sqlite.exec(`create temp trigger search_${kind}_${event} after ${event} on main.${table} when ${condition} begin
          insert into search_entries (kind, owner, part) values (${key}) on conflict do update set stale = true;
        end`);
    }
  }
}
