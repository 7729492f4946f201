import { setImmediate } from 'node:timers/promises';
import { eq, sql } from 'drizzle-orm';
import { type Hit, type HitKind, type HitPlace, hitKinds } from '../contract/index.ts';
import { UNNAMED } from '../sessions/index.ts';
import type { Store } from '../store/index.ts';
import { createExcerpts } from './excerpt.ts';
import { createSources } from './sources.ts';
import { searchEntries } from './tables.ts';
import { TOKENIZER, tokenizable, toPhrases } from './words.ts';

/** Indexing gives way to other work after this long. */
const SLICE_MS = 8;
const SLICE_ENTRIES = 200;
/** A copied or imported item is indexed long after it was said, so this many hits are put in order of time. */
const SORTED_HITS = 100;

type Key = Pick<typeof searchEntries.$inferSelect, 'owner' | 'part'>;

function placeOf(kind: HitKind, { owner: id, part }: Key): HitPlace {
  if (kind === 'transcript') return { kind, id, n: Number(part) };
  return kind === 'note' ? { kind, id, topic: part } : { kind, id };
}

/** A table for each kind, so that the many items of transcripts never crowd out a card. The tables hold no text. */
function openTable({ sqlite }: Store, kind: HitKind) {
  const table = `search_${kind}`;
  sqlite.exec(
    `create virtual table if not exists ${table} using fts5(text, content = '', contentless_delete = 1, prefix = '3 4', ${TOKENIZER})`,
  );
  const hits = (order: string, limit: string) =>
    `select owner, part from (select rowid from ${table}(:match) order by ${order} limit ${limit}) as hits
      cross join search_entries on search_entries.id = hits.rowid`;
  // Ranking has to read every match, and the latest is what one looks for in a conversation.
  const latest = `${hits('rowid desc', `max(:limit, ${SORTED_HITS})`)}
    cross join items on session_id = owner and n = part
    cross join sessions on sessions.id = owner
    order by items.at desc, archived, hits.rowid desc limit :limit`;
  return {
    add: sqlite.prepare<[number, string]>(`insert into ${table} (rowid, text) values (?, ?)`),
    remove: sqlite.prepare<[number]>(`delete from ${table} where rowid = ?`),
    match: sqlite.prepare<{ match: string; limit: number }, Key>(
      kind === 'transcript' ? latest : hits('rank', ':limit'),
    ),
  };
}

export function createFullText(store: Store, closed: AbortSignal) {
  const { db } = store;
  const sources = createSources(store);
  const tables = Object.fromEntries(hitKinds.map((kind) => [kind, openTable(store, kind)])) as Record<
    HitKind,
    ReturnType<typeof openTable>
  >;
  const excerptOf = createExcerpts();
  const entry = eq(searchEntries.id, sql.placeholder('id'));
  const stale = db
    .select()
    .from(searchEntries)
    .where(sql`stale`)
    .orderBy(searchEntries.id)
    .limit(SLICE_ENTRIES)
    .prepare();
  const settle = db.update(searchEntries).set({ stale: false }).where(entry).prepare();
  const forget = db.delete(searchEntries).where(entry).prepare();

  function indexSlice(entries: (typeof searchEntries.$inferSelect)[]): void {
    const end = performance.now() + SLICE_MS;
    for (const { id, kind, ...key } of entries) {
      const source = sources[kind](key);
      // An item's title is its session's, which has an entry of its own.
      const text = source && `${(kind !== 'transcript' && source.title) || ''}\n${source.text}`.trim();
      tables[kind].remove.run(id);
      if (text) tables[kind].add.run(id, tokenizable(text));
      (text ? settle : forget).run({ id });
      if (performance.now() > end) return;
    }
  }

  return {
    async catchUp(): Promise<void> {
      for (let entries = stale.all(); entries.length > 0; entries = stale.all()) {
        store.transaction(() => indexSlice(entries));
        await setImmediate();
        if (closed.aborted) return;
      }
    },
    find(typed: string, kinds: readonly HitKind[], limit: number): Hit[] {
      const groups = toPhrases(typed);
      const match = groups.map((group) => `(${group.join(' OR ')})`).join(' AND ');
      const anyTerm = groups.flat().join(' OR ');
      if (!match) return [];
      return kinds.flatMap((kind) =>
        tables[kind].match.all({ match, limit }).flatMap((key) => {
          const source = sources[kind](key);
          if (!source) return [];
          const { title, within, at, text } = source;
          return { ...placeOf(kind, key), title: title ?? UNNAMED, within, at, excerpt: excerptOf(text, anyTerm) };
        }),
      );
    },
  };
}
