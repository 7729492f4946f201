import { blob, index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Attribution, ChangeProblem, ChangeSetSummary } from '../contract/index.ts';
import { folders } from '../folders/index.ts';
import { flag } from '../store/index.ts';

const ofFolder = () =>
  text()
    .notNull()
    .references(() => folders.id, { onDelete: 'cascade' });
const ofChangeSet = () =>
  text()
    .notNull()
    .references(() => changeSets.id, { onDelete: 'cascade' });
/** A version of a file: its blob's hash and its mode, or two nulls where it is absent. */
const versions = () => ({ beforeHash: text(), beforeMode: integer(), afterHash: text(), afterMode: integer() });

/** File contents, each stored once. A ChangeSet needs nothing but these. */
export const blobs = sqliteTable('blobs', {
  hash: text().primaryKey(),
  data: blob({ mode: 'buffer' }).notNull(),
});

/** There is one for each turn that called a tool. Those without files or problems are not listed. */
export const changeSets = sqliteTable(
  'change_sets',
  {
    position: integer().primaryKey({ autoIncrement: true }),
    id: text().notNull().unique(),
    turnId: text().notNull().unique(),
    sessionId: text().notNull(),
    folderId: ofFolder(),
    author: text().notNull(),
    providerId: text().notNull(),
    prompt: text().notNull(),
    open: flag().default(false),
    listed: flag().default(false),
    /** The tree of the turn's recovery point. */
    checkpoint: text(),
    /** While a command runs: the tree up to which its changes are recorded. */
    commandTree: text(),
    counts: text({ mode: 'json' }).$type<ChangeSetSummary['counts']>().notNull(),
    added: integer().notNull().default(0),
    removed: integer().notNull().default(0),
    problems: text({ mode: 'json' }).$type<ChangeProblem[]>().notNull().default([]),
    createdAt: integer().notNull(),
  },
  (table) => [index('change_sets_session').on(table.sessionId, table.listed), index('change_sets_open').on(table.open)],
);

export const fileChanges = sqliteTable(
  'file_changes',
  {
    id: integer().primaryKey({ autoIncrement: true }),
    changeSetId: ofChangeSet(),
    /** Absolute, so that nested folders agree. */
    path: text().notNull(),
    /** The order in which changes happened, where that is not the order of their ids: a split-off hunk has its file's. */
    follows: integer(),
    ...versions(),
    /** The hashes of the latest versions between the two. Their contents are not kept. */
    drafts: text({ mode: 'json' }).$type<string[]>(),
    attribution: text().$type<Attribution>().notNull(),
    /** Shared by the rows that record one uncertain change for each session that may have made it. */
    contest: text(),
    /** The other half of a rename. */
    partnerId: integer(),
    collided: flag().default(false),
    /** It was made on another machine, and is not in the folder. */
    away: flag().default(false),
    binary: flag().default(false),
    added: integer().notNull(),
    removed: integer().notNull(),
    revertId: text(),
    commit: text(),
    viewed: flag().default(false),
  },
  (table) => [
    index('file_changes_set').on(table.changeSetId),
    index('file_changes_path').on(table.path),
    index('file_changes_contest').on(table.contest),
  ],
);

/** Declared writes that have been let through and have not ended, with what the file held. */
export const openWrites = sqliteTable('open_writes', {
  id: integer().primaryKey(),
  changeSetId: ofChangeSet(),
  path: text().notNull(),
  beforeHash: text(),
  beforeMode: integer(),
});

export const reverts = sqliteTable('reverts', {
  id: text().primaryKey(),
  folderId: ofFolder(),
  /** Set where Crewdeck made it for a purpose of its own, so that it can find it again. */
  label: text(),
  /** `reverting` and `undoing` are stored before the first byte is written, and finished after a crash. */
  state: text().$type<'reverting' | 'reverted' | 'undoing' | 'undone'>().notNull(),
  createdAt: integer().notNull(),
});

/** What a revert, or its undoing, writes. */
export const revertFiles = sqliteTable(
  'revert_files',
  {
    revertId: text()
      .notNull()
      .references(() => reverts.id, { onDelete: 'cascade' }),
    path: text().notNull(),
    ...versions(),
  },
  (table) => [index('revert_files_revert').on(table.revertId)],
);

/** Commits under way. After a crash, one that git made is still recorded, and the user's index still follows it. */
export const openCommits = sqliteTable('open_commits', {
  id: integer().primaryKey(),
  folderId: ofFolder(),
  repository: text().notNull(),
  /** The commit that it goes on top of; null on a branch that has none. */
  parent: text(),
  authorEmail: text().notNull(),
  /** It takes these changes off the branch again. */
  reverse: flag().default(false),
  fileIds: text({ mode: 'json' }).$type<number[]>().notNull(),
});

/** What a session is told at the start of its next turn. */
export const changeNotes = sqliteTable(
  'change_notes',
  { id: integer().primaryKey(), sessionId: text().notNull(), revertId: text(), text: text().notNull() },
  (table) => [index('change_notes_session').on(table.sessionId)],
);
