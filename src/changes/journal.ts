import { and, desc, eq, inArray, isNull, ne, type SQL, sql } from 'drizzle-orm';
import type { Attribution, ChangeProblem, ChangeSetSummary } from '../contract/index.ts';
import { among, placeholders, type Store } from '../store/index.ts';
import { lineEdits, splitLines } from '../text/index.ts';
import { type Blobs, STORED_VERSIONS } from './blobs.ts';
import { gitMode, hashOf, isBinary, rawText, same, type Transition } from './content.ts';
import { changeNotes, changeSets, fileChanges } from './tables.ts';
import { type FileRow, idsOf, summaryOf, type Views } from './views.ts';

const MAX_PROBLEMS = 50;
const MAX_DRAFTS = 50;

export const isPending = and(
  isNull(fileChanges.revertId),
  isNull(fileChanges.commit),
  ne(fileChanges.attribution, 'uncertain'),
);

export function measure({ before, after }: Omit<Transition, 'path'>) {
  const binary = isBinary(before) || isBinary(after);
  const edits = binary ? [] : lineEdits(splitLines(rawText(before)), splitLines(rawText(after)));
  return {
    binary,
    added: edits.reduce((sum, edit) => sum + edit.lines.length, 0),
    removed: edits.reduce((sum, edit) => sum + edit.end - edit.start, 0),
  };
}

/** Writes ChangeSets. Each change of one is told to the board. */
export class Journal {
  private readonly latestOnPath;
  private readonly insert;
  private readonly pair;

  constructor(
    private readonly store: Store,
    private readonly blobs: Blobs,
    private readonly views: Views,
  ) {
    // The unary plus keeps SQLite on the index of paths: one ChangeSet can have very many files.
    const byPath = sql`${fileChanges.path} = ${sql.placeholder('path')} and +${fileChanges.changeSetId} = ${sql.placeholder('changeSetId')}`;
    // With a bound limit, SQLite would compile it again for each path.
    this.latestOnPath = store.db.select().from(fileChanges).where(byPath).orderBy(desc(fileChanges.id)).prepare();
    // Building the query anew for each of a command's thousands of files would take most of the time.
    const versions = placeholders(...STORED_VERSIONS, 'binary', 'added', 'removed');
    this.insert = store.db
      .insert(fileChanges)
      .values({ ...placeholders('changeSetId', 'path', 'attribution', 'contest', 'collided', 'away'), ...versions })
      .prepare();
    this.pair = store.db
      .update(fileChanges)
      .set({ partnerId: sql`${sql.placeholder('partnerId')}`, added: 0, removed: 0 })
      .where(eq(fileChanges.id, sql.placeholder('id')))
      .prepare();
  }

  /** Adds a change to a ChangeSet, as part of its last one on that path if nobody else came between. */
  record(
    changeSetId: string,
    change: Transition,
    facts: { attribution: Attribution; contest?: string; collided?: boolean; away?: boolean },
  ): void {
    const { db } = this.store;
    const { path, before, after } = change;
    const last = this.latestOnPath.get({ changeSetId, path });
    const unbroken =
      last &&
      ![last.attribution, facts.attribution].includes('uncertain') &&
      last.collided === !!facts.collided &&
      last.away === !!facts.away &&
      last.revertId === null &&
      last.afterHash === (before && hashOf(before.data)) &&
      gitMode(last.afterMode ?? 0) === gitMode(before?.mode ?? 0);
    this.touch(changeSetId);
    if (!unbroken) {
      const own = { changeSetId, path, contest: null, collided: false, away: false, ...facts };
      this.insert.run({ ...own, ...this.blobs.store(change), ...measure(change) });
      return;
    }
    const whole = { before: this.blobs.get(last.beforeHash, last.beforeMode), after };
    const attribution = last.attribution === 'declared' ? facts.attribution : last.attribution;
    if (same(whole.before, after)) db.delete(fileChanges).where(eq(fileChanges.id, last.id)).run();
    else
      this.amend(eq(fileChanges.id, last.id), {
        attribution,
        viewed: false,
        drafts: [...(last.drafts ?? []), last.afterHash ?? []].flat().slice(-MAX_DRAFTS),
        ...this.blobs.store(whole),
        ...measure(whole),
      });
    if (last.partnerId) this.remeasureRename(last);
  }

  /** Whether some turn is known to have left the file as `change` does. */
  endsIn({ path, after }: Transition, here: SQL): boolean {
    const result = after ? eq(fileChanges.afterHash, hashOf(after.data)) : isNull(fileChanges.afterHash);
    return this.views.files(and(eq(fileChanges.path, path), result, isPending, here)).length > 0;
  }

  /** Pairs the deleted and added files that `moves` names, or that have the same content. */
  pairRenames(changeSetId: string, moves: Map<string, string> = new Map()): void {
    const single = and(
      eq(fileChanges.changeSetId, changeSetId),
      isNull(fileChanges.partnerId),
      ne(fileChanges.attribution, 'uncertain'),
    );
    const deleted = this.views.files(and(single, isNull(fileChanges.afterHash)));
    if (deleted.length === 0) return;
    const added = this.views.files(and(single, isNull(fileChanges.beforeHash)));
    const byKey = new Map(
      added.flatMap((row) => [
        [row.path, row],
        [row.afterHash, row],
      ]),
    );
    const taken = new Set<FileRow>();
    for (const from of deleted) {
      // All empty files are alike, which says nothing.
      const to = byKey.get(moves.get(from.path) ?? (from.removed > 0 || from.binary ? from.beforeHash : ''));
      if (!to || taken.has(to)) continue;
      taken.add(to);
      this.pair.run({ id: from.id, partnerId: to.id });
      this.pair.run({ id: to.id, partnerId: from.id });
      if (from.beforeHash !== to.afterHash) this.remeasureRename({ id: to.id, partnerId: from.id });
    }
    if (taken.size > 0) this.touch(changeSetId);
  }

  amend(where: SQL | undefined, changes: Partial<FileRow>): void {
    const amended = this.store.db
      .update(fileChanges)
      .set(changes)
      .where(where)
      .returning({ id: fileChanges.changeSetId });
    for (const { id } of amended.all()) this.touch(id);
  }

  /** Settles uncertain files as their own ChangeSet's work, which takes them from its rivals, or as not its work. */
  claim(rows: FileRow[], own: boolean): void {
    const ids = among(fileChanges.id, idsOf(rows));
    const contests = rows.flatMap(({ contest }) => contest ?? []);
    if (own) this.amend(ids, { attribution: 'inferred', contest: null });
    const dropped = this.store.db.delete(fileChanges).where(own ? among(fileChanges.contest, contests) : ids);
    for (const { id } of dropped.returning({ id: fileChanges.changeSetId }).all()) this.touch(id);
  }

  report(changeSetId: string, problem: ChangeProblem): void {
    const problems = this.views.find(changeSetId)?.problems;
    if (!problems || problems.some(({ text }) => text === problem.text)) return;
    const overflow = { type: 'left_out', text: 'More files were left out than can be listed.' } as const;
    if (problem.type === 'left_out' && problems.length >= MAX_PROBLEMS && problem.text !== overflow.text)
      this.report(changeSetId, overflow);
    else this.update(changeSetId, { problems: [...problems, problem] });
  }

  update(id: string, changes: Partial<typeof changeSets.$inferInsert>): void {
    this.store.transaction(() => {
      this.store.db.update(changeSets).set(changes).where(eq(changeSets.id, id)).run();
      this.touch(id);
    });
  }

  /** For the session's next turn. */
  note(sessionId: string, text: string, revertId?: string): void {
    this.store.db.insert(changeNotes).values({ sessionId, text, revertId }).run();
  }

  /** Counts the ChangeSet again as the transaction ends, and tells the board if it is, or was, listed. */
  touch(id: string): void {
    this.store.emitLatest(id, () => {
      const before = this.views.find(id);
      if (!before) return undefined;
      const tally = this.tally(id);
      const listed = tally.counts.files > 0 || before.problems.length > 0;
      if (!listed && !before.listed) return undefined;
      this.store.db
        .update(changeSets)
        .set({ ...tally, listed })
        .where(eq(changeSets.id, id))
        .run();
      return { type: 'changeset.changed', changeSet: summaryOf({ ...before, ...tally }) };
    });
  }

  private tally(changeSetId: string): Pick<ChangeSetSummary, 'counts' | 'added' | 'removed'> {
    const { path, partnerId, afterHash, revertId, commit, attribution } = fileChanges;
    // A rename counts once, as its added half.
    const paths = (where?: SQL) =>
      sql<number>`count(distinct ${path}) filter (where (${partnerId} is null or ${afterHash} is not null) and ${where ?? sql`true`})`;
    const [totals] = this.store.db
      .select({
        files: paths(),
        pending: paths(isPending),
        committed: paths(sql`${commit} is not null and ${revertId} is null`),
        reverted: paths(sql`${revertId} is not null`),
        uncertain: paths(eq(attribution, 'uncertain')),
        collided: paths(eq(fileChanges.collided, true)),
        added: sql<number>`total(${fileChanges.added})`,
        removed: sql<number>`total(${fileChanges.removed})`,
      })
      .from(fileChanges)
      .where(eq(fileChanges.changeSetId, changeSetId))
      .all();
    const { added, removed, ...counts } = totals as NonNullable<typeof totals>;
    return { counts, added, removed };
  }

  /** The added half of a rename counts the lines that changed on the way. A pair that is no rename any more is parted. */
  private remeasureRename({ id, partnerId }: Pick<FileRow, 'id' | 'partnerId'>): void {
    const halves = this.views.files(inArray(fileChanges.id, [id, partnerId ?? id]));
    const from = halves.find((row) => row.afterHash === null);
    const to = halves.find((row) => row.beforeHash === null);
    for (const row of halves) {
      const own = this.blobs.load(row);
      const moved = () => ({
        before: this.blobs.get(from?.beforeHash ?? null, from?.beforeMode ?? null),
        after: own.after,
      });
      const changes =
        from && to ? (row === to ? measure(moved()) : { added: 0, removed: 0 }) : { ...measure(own), partnerId: null };
      this.amend(eq(fileChanges.id, row.id), changes);
    }
  }
}
