import * as z from 'zod';
import type {
  Blame,
  ChangeSet,
  ChangeSetSummary,
  ChangeStorage,
  CommitDraft,
  CommitResult,
  Hunk,
  PublishDraft,
  Revert,
  RevertResult,
} from './changes.ts';
import { EVERY_SESSION, id, mutation, name, path, query } from './define.ts';

const fileId = z.int().min(1);
const prose = z.string().trim().max(100_000);
/** `id` is a ChangeSet's, or a session's for all of its ChangeSets. `fileIds` narrows it. */
const selection = { id, fileIds: z.array(fileId).min(1).max(100_000).optional() };
const page = {
  sessionId: id.optional(),
  folder: id.optional(),
  before: id.optional(),
  limit: z.int().min(1).max(1000).default(100),
};

export const changeOperations = {
  'changes.list': query<ChangeSet[]>('List ChangeSets, newest first, from before the one named in `before`')(page),
  'changes.summaries': query<ChangeSetSummary[]>('List ChangeSets as `changes.list` does, without their files')(page),
  'changes.get': query<ChangeSet>('Read a ChangeSet')({ id }),
  'changes.hunks': query<Hunk[]>("Read a file's diff; a renamed file is compared with the one it came from")({
    fileId,
  }),
  'changes.content': query<{ base64: string | null }>('Read a file as it was before or after a change')({
    fileId,
    side: z.enum(['before', 'after']),
  }),
  'changes.diff': query<{ diff: string }>('Read a ChangeSet, or all of a session, as a unified diff')({ id }),
  'changes.recover': query<{ base64: string }>("Read any file of the folder at a turn's recovery point")({ id, path }),
  'changes.blame': query<Blame>('Say which turn wrote each line of a file as it is now')({ folder: id, path }),
  'changes.storage': query<ChangeStorage>('Say how much is kept')({}),
  'changes.view': mutation<null>('Mark files as viewed, or not')({
    fileIds: selection.fileIds.unwrap(),
    viewed: z.boolean(),
  }),
  'changes.claim': mutation<null>("Say that uncertain files are, or are not, their ChangeSet's work")({
    fileIds: selection.fileIds.unwrap(),
    own: z.boolean(),
  }),
  'changes.comment': mutation<{ sessionId: string; messageId: string }>(
    'Send line comments to the agent as one message',
  )({
    sessionId: id,
    summary: prose.optional(),
    comments: z
      .array(z.strictObject({ fileId, side: z.enum(['before', 'after']), line: z.int().min(1), text: prose.min(1) }))
      .max(500),
  }),
  'changes.revert': mutation<RevertResult>("Take changes back, keeping everyone else's; all or nothing")({
    ...selection,
    /** With one file: only this hunk of `changes.hunks`, as of that `version` of the file. */
    hunk: z.strictObject({ index: z.int().min(0), version: id }).optional(),
    /** Needed where a file is inferred. */
    confirmed: z.boolean().optional(),
  }),
  'changes.reverts': query<Revert[]>('List the latest reverts, newest first')({ folder: id.optional() }),
  'changes.undo': mutation<RevertResult>('Undo a revert')({ revertId: id }),
  'changes.draftCommit': query<CommitDraft>('Say what a commit would hold, with a message to edit')(selection),
  'changes.commit': mutation<CommitResult>('Commit pending changes, and only those, to the current branch')({
    ...selection,
    message: prose.min(1, 'must not be empty').optional(),
  }),
  'changes.draftPublish': query<PublishDraft>('Say what a pull request would carry')({ folder: id }),
  'changes.publish': mutation<{ url: string }>('Push the current commit to a new branch and open a pull request')({
    folder: id,
    branch: name,
    title: name,
    body: prose.default(''),
  }),

  changes_claim: mutation<{ stillUncertain: string[] }>(
    "When a file changes while your command and another agent's both run, Crewdeck cannot tell whose change it is, and will neither commit nor revert it. Say here which of those files your commands changed and which they did not. Name only those that you are sure of; with no names, it lists them.",
    EVERY_SESSION,
  )({ mine: z.array(path).max(10_000).default([]), notMine: z.array(path).max(10_000).default([]) }),
};
