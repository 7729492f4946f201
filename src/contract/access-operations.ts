import * as z from 'zod';
import type { Credential, Pairing } from './access.ts';
import { id, mutation, name, query, secretMutation } from './define.ts';
import { type Card, type CardDetail, columns, priorities, type Report, type ReportSummary } from './project.ts';
import type { MessageResult } from './session.ts';

/** `device` and `token` take an id or a name. */
export const accessOperations = {
  'auth.link': secretMutation<{ url: string }>('Make a one-time sign-in link for a browser on this machine')({}),
  'auth.pair': secretMutation<Pairing>('Make a one-time link and code for another device')({}),
  'auth.redeem': secretMutation<{ token: string | null }>(
    'Trade a sign-in code for a token; a device that is signed in keeps its own, and gets null',
    'anyone',
  )({ code: id, name: name.default('Browser') }),
  'device.list': query<Credential[]>('List the signed-in browsers')({}),
  'device.rename': mutation<null>('Rename a device')({ device: id, name }),
  'device.revoke': mutation<null>('Sign a device out, cut its connections and stop its notifications')({ device: id }),
  'token.list': query<Credential[]>('List the tokens of programs and runners')({}),
  'token.create': secretMutation<{ id: string; token: string }>('Make a token, which is shown only here')({
    name,
    runner: z.boolean().optional().describe('It lets a runner join a pool, and nothing else.'),
  }),
  'token.revoke': mutation<null>('Revoke a token and cut its connections')({ token: id }),
};

const project = id.describe("A project's name or id.");
const sessionId = id.describe('From list_sessions.');

/** The tools of `crewdeck mcp`. None takes a mode, a provider or a workflow, as those say what an agent may do. */
export const outsideOperations = {
  'outside.list_projects': query<
    { id: string; name: string; path: string; paused: boolean; counts: Record<Card['column'], number> }[]
  >(
    "List Crewdeck's projects: kanban boards whose cards coding agents work through.",
    'outside',
  )({}),
  'outside.list_cards': query<
    (Pick<Card, 'id' | 'number' | 'title' | 'column' | 'priority' | 'dependsOn'> & { waiting: string | null })[]
  >(
    "List a project's open cards, or those of one column, newest first. `waiting` says why one is not being worked on.",
    'outside',
  )({ project, column: z.enum(columns).optional(), limit: z.int().min(1).max(1000).default(100) }),
  'outside.read_card': query<CardDetail>(
    "Read a card with its description, its workers' summaries and its verify runs.",
    'outside',
  )({ id }),
  'outside.create_card': mutation<Card>(
    "Add a card to a project's backlog. A fresh agent that knows only the card will do it, so describe it completely.",
    'outside',
  )({
    project,
    title: name,
    description: z.string().max(200_000).optional().describe('Markdown.'),
    priority: z.enum(priorities).optional(),
    dependsOn: z.array(id).max(500).optional().describe('Ids of cards in the same project that must be done first.'),
  }),
  'outside.list_sessions': query<{ id: string; title: string; path: string; state: string; recent: string }[]>(
    'List the agent sessions that can be messaged, latest activity first.',
    'outside',
  )({ limit: z.int().min(1).max(1000).default(50) }),
  'outside.read_session': query<{ conversation: string }>(
    "Read the end of a session's conversation, without its tools' output.",
    'outside',
  )({ sessionId }),
  'outside.send_message': mutation<{ messageId: string }>(
    "Put a message in a session's mailbox. Its agent is told that you wrote it, not the user. Get the answer with wait_for_reply.",
    'outside',
  )({
    sessionId,
    text: z.string().max(200_000),
    sender: name.default('an MCP client').describe('The name of the sending program.'),
  }),
  'outside.wait_for_reply': query<MessageResult | { status: 'pending'; state: string }>(
    'Wait for the turn that a message started. On "pending", call again. In the state awaiting_approval the session needs the user, who answers in Crewdeck; you cannot.',
    'outside',
  )({ messageId: id, seconds: z.number().min(0).max(3600).default(45) }),
  'outside.list_reports': query<ReportSummary[]>(
    'List the reports that agents have written, newest first.',
    'outside',
  )({ cardId: id.optional(), limit: z.int().min(1).max(1000).default(50) }),
  'outside.read_report': query<Report>("Read a report's Markdown.", 'outside')({ id }),
};
