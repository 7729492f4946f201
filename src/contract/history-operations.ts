import * as z from 'zod';
import { id, mutation, name, query } from './define.ts';
import { exportFormats, type PastConversations, type RewindResult } from './history.ts';
import { approvalSettings, modes, type Session } from './session.ts';

export const historyOperations = {
  'history.list': query<PastConversations>('List the conversations that Claude Code and Codex have saved')({
    provider: id.optional(),
  }),
  'history.import': mutation<Session>('Make a saved conversation a session, registering its folder if need be')({
    provider: id,
    id,
    /** In place of the directory that it ran in. */
    folder: id.optional(),
  }),
  'session.fork': mutation<Session>('Copy a session: its finished turns, or those before the message `before`')({
    id,
    before: id.optional(),
    title: name.optional(),
  }),
  'session.rewind': mutation<RewindResult>('Make a session forget a message and all that followed')({
    id,
    messageId: id,
    /** Also reverts what it and its subagents have changed since. */
    revert: z.boolean().optional(),
    /** Needed where a file to revert is inferred. */
    confirmed: z.boolean().optional(),
  }),
  'session.summary': query<{ text: string }>('Draft the summary for a hand-over')({ id }),
  'session.handOver': mutation<Session>('Continue in a new session on another provider, which is given a summary')({
    id,
    provider: id,
    model: name.nullish(),
    /** These two stay as they are, unless given. */
    mode: z.enum(modes).optional(),
    approval: z.enum(approvalSettings).optional(),
    summary: z.string().trim().min(1, 'must not be empty').max(200_000).optional(),
  }),
  'session.terminal': mutation<{ command: string; variables: string[] }>(
    "Let go of a session's process, and give the command that resumes it in a terminal, with the names of the provider's variables that it leaves out",
  )({ id }),
  'session.export': query<{ fileName: string; text: string }>('Write a whole session out')({
    id,
    format: z.enum(exportFormats).default('markdown'),
  }),
};
