import * as z from 'zod';
import type { CredentialKind } from './access.ts';
import { accessOperations, outsideOperations } from './access-operations.ts';
import type { Approval, ApprovalOutcome, Rule } from './approval.ts';
import { automationOperations } from './automation-operations.ts';
import { budgetOperations } from './budget-operations.ts';
import { changeOperations } from './change-operations.ts';
import { connectionOperations } from './connection-operations.ts';
import { databaseOperations } from './database-operations.ts';
import { id, mutation, name, path, query } from './define.ts';
import type { Board } from './events.ts';
import { fleetOperations } from './fleet-operations.ts';
import type { DirectoryListing, Folder, FolderStatus, SettingsFile } from './folder.ts';
import { historyOperations } from './history-operations.ts';
import { limits } from './limits.ts';
import { notifyOperations } from './notify-operations.ts';
import { projectOperations } from './project-operations.ts';
import { acpPresets, type Check, type Model, type Provider, providerKinds, type SlashCommand } from './provider.ts';
import { searchOperations } from './search-operations.ts';
import {
  type Attachment,
  approvalSettings,
  type Message,
  type MessageResult,
  modes,
  type Session,
  type Settings,
} from './session.ts';
import { teamOperations } from './team-operations.ts';
import type { TranscriptPage } from './transcript.ts';
import { workbenchOperations } from './workbench-operations.ts';

export interface Layout {
  /** The empty name is the layout in use. */
  name: string;
  /** JSON that only the web app reads. */
  state: string;
}

export interface Sent {
  sessionId: string;
  messageId: string;
}

const text = z.string().max(limits.messageChars);
const flag = z.boolean().optional();
const layoutName = z.union([z.literal(''), name]);
const agentSettings = {
  title: name.optional(),
  model: name.nullish(),
  effort: name.nullish(),
  mode: z.enum(modes).optional(),
  approval: z.enum(approvalSettings).optional(),
  stepBudget: z.int().min(1).max(100_000).nullish(),
};
const noNul = z
  .string()
  .max(32_768)
  .regex(/^[^\0]*$/, 'must not contain a NUL character');
const providerSettings = {
  command: path.nullish(),
  args: z.array(noNul).max(100).optional(),
  /** Merged into what is stored; null removes a variable. */
  env: z.record(z.string().regex(/^[A-Za-z_]\w*$/, 'must be a variable name'), noNul.nullable()).optional(),
  concurrency: z.int().min(1).max(200).optional(),
};

/** Each is called as `POST /api/<name>` with its input as JSON. `folder` takes a folder's id or name. */
const onHost = id.optional().describe("The SSH connection whose host the path is on; by default the hub's own machine");

export const operations = {
  'hub.restart': query<null>('Interrupt the running turns and start the hub again, on the same port')({}),
  'doctor.run': query<Check[]>('Check providers, logins and sandboxes')({}),
  'board.get': query<Board>('Read the agent board')({}),
  'board.arrange': mutation<null>('Order agent cards by hand; an empty list returns to order by activity')({
    sessionIds: z.array(id).max(10_000),
  }),
  'settings.get': query<Settings>('Read the settings')({}),
  'settings.update': mutation<Settings>('Change settings')({
    parallel: flag,
    idleMinutes: z.number().min(0).max(1440).optional(),
    streamWarning: z.int().min(2).max(1000).optional(),
    fileWaitSeconds: z.number().min(0).max(3600).optional(),
    keepDays: z.int().min(1).max(3650).optional(),
    keepMegabytes: z.int().min(1).max(1_000_000).optional(),
    relayWindowMinutes: z.int().min(1).max(1440).optional(),
    relaysOneWay: z.int().min(1).max(1000).optional(),
    relaysPerPair: z.int().min(1).max(1000).optional(),
    relaysPerSender: z.int().min(1).max(1000).optional(),
    teamCreations: z.int().min(0).max(1000).optional(),
    spawnsPerAgent: z.int().min(1).max(1000).optional(),
    subagentsAtOnce: z.int().min(1).max(100).optional(),
    subagentDepth: z.int().min(0).max(5).optional(),
  }),

  'layout.list': query<Layout[]>('List layouts')({}),
  'layout.save': mutation<null>('Save a layout')({ name: layoutName, state: z.string().max(limits.layoutChars) }),
  'layout.remove': mutation<null>('Remove a layout')({ name }),

  'folder.list': query<FolderStatus[]>('List folders')({}),
  'folder.add': mutation<FolderStatus>('Register a path, or return the folder that has it')({
    path,
    name: name.optional(),
    connection: onHost,
  }),
  'folder.update': mutation<Folder>("Change a folder's name, trust or automatic commits")({
    folder: id,
    name: name.optional(),
    trust: z.enum(['trusted', 'declined']).optional(),
    autoCommit: flag,
  }),
  'folder.move': mutation<Folder>('Give the new path of a folder that was moved or renamed; no file is touched')({
    folder: id,
    path,
  }),
  'folder.remove': mutation<null>('Forget a folder that has no sessions; its files stay')({ folder: id }),
  'folder.settings': query<SettingsFile[]>("Show a folder's own agent settings")({ folder: id }),
  'folder.browse': query<DirectoryListing>('List the directories in a path, by default the home directory')({
    path: path.optional(),
    connection: onHost,
  }),
  'folder.files': query<string[]>('Find files in a folder by part of their path')({
    folder: id,
    query: z.string().max(200),
  }),

  'provider.list': query<Provider[]>('List providers')({}),
  'provider.add': mutation<Provider>('Add a provider')({
    id: z
      .string()
      .trim()
      .regex(/^\w[\w.-]{0,39}$/, 'must be up to 40 letters, digits, dots, dashes or underscores'),
    kind: z.enum(providerKinds),
    preset: z.enum(acpPresets).optional().describe("For the kind acp; by default the one of the command's name"),
    ...providerSettings,
  }),
  'provider.update': mutation<Provider>('Change a provider')({ id, ...providerSettings }),
  'provider.remove': mutation<null>('Remove a provider that has no sessions')({ id }),
  'provider.models': query<Model[]>("List a provider's models")({ id }),

  'session.list': query<Session[]>("List sessions, latest activity first; a project's workers only with `workers`")({
    archived: flag,
    workers: flag,
  }),
  'session.get': query<Session>('Read a session')({ id }),
  'session.create': mutation<Session>('Start a session, with a first message if given')({
    folder: id,
    provider: id.default('claude'),
    prompt: text.optional(),
    ...agentSettings,
  }),
  'session.update': mutation<Session>('Change a session; archiving stops it')({
    id,
    ...agentSettings,
    onBoard: flag,
    archived: flag,
    unseen: flag,
  }),
  'session.delete': mutation<null>('Stop a session and delete its transcript')({ id }),
  'session.send': mutation<Sent>('Put a message in the mailbox; with `steer`, hand it to the running turn')({
    id,
    text,
    attachmentIds: z.array(id).max(limits.attachmentsPerMessage).default([]),
    steer: flag,
  }),
  'session.broadcast': mutation<Sent[]>('Send one message to several sessions, by default all on the board')({
    sessionIds: z.array(id).min(1).max(10_000).optional(),
    preamble: text.optional(),
    text,
  }),
  'session.stop': mutation<Session>('Stop the turn and every process of the session')({ id }),
  'session.continue': mutation<Session>('Pick up an unfinished turn, or unpause the mailbox')({ id }),
  'session.transcript': query<TranscriptPage>('Read the items before item `before`, by default the latest')({
    id,
    before: z.int().min(1).optional(),
    limit: z.int().min(1).max(1000).default(100),
  }),
  'session.commands': query<SlashCommand[]>("List the agent's slash commands and skills")({ id }),

  'message.list': query<Message[]>('List the messages that wait in a mailbox')({ sessionId: id }),
  'message.edit': mutation<null>('Rewrite a waiting message')({ id, text }),
  'message.withdraw': mutation<null>('Take a waiting message back')({ id }),
  'message.steer': mutation<null>('Hand a waiting message to the running turn at once')({ id }),
  'message.wait': query<MessageResult>("Answer once a message's turn has ended")({ id }),

  'attachment.add': mutation<Attachment>('Upload a file for a message')({
    sessionId: id,
    name,
    mediaType: z.string().max(200),
    base64: z.base64(),
  }),
  'attachment.read': query<Attachment & { base64: string }>('Download an attachment')({ id }),

  'approval.list': query<Approval[]>('List what waits for the user, oldest first')({}),
  'approval.allow': mutation<ApprovalOutcome>('Allow a call, accept a plan or answer questions')({
    id,
    always: z.enum(['session', 'folder']).optional(),
    answers: z
      .array(z.array(z.string().trim().min(1).max(100_000)).min(1).max(100))
      .max(100)
      .optional(),
  }),
  'approval.deny': mutation<ApprovalOutcome>('Deny, with a reason for the agent')({
    id,
    reason: z.string().trim().max(100_000).optional(),
  }),

  'rule.list': query<Rule[]>('List "always allow" rules')({}),
  'rule.add': mutation<Rule>('Always allow something in a folder, or for one of its sessions')({
    folder: id,
    sessionId: id.optional(),
    grant: z.discriminatedUnion('kind', [
      z.strictObject({ kind: z.enum(['edits', 'all_commands']) }),
      z.strictObject({ kind: z.literal('command'), prefix: path, sandboxedOnly: z.boolean().default(false) }),
      z.strictObject({ kind: z.literal('tool'), name }),
      z.strictObject({ kind: z.literal('connection'), connection: id, prefix: path.nullable().default(null) }),
    ]),
  }),
  'rule.remove': mutation<null>('Remove a rule')({ id }),

  ...accessOperations,
  ...outsideOperations,
  ...budgetOperations,
  ...automationOperations,
  ...changeOperations,
  ...historyOperations,
  ...connectionOperations,
  ...databaseOperations,
  ...projectOperations,
  ...fleetOperations,
  ...notifyOperations,
  ...searchOperations,
  ...teamOperations,
  ...workbenchOperations,
};

type Operations = typeof operations;
export type OperationName = keyof Operations;
export type Input<Name extends OperationName> = z.input<Operations[Name]['input']>;
export type ParsedInput<Name extends OperationName> = z.output<Operations[Name]['input']>;
export type Output<Name extends OperationName> = Exclude<Operations[Name]['output'], undefined>;

/**
 * A mutation's handler starts inside a transaction. If it returns without awaiting, its reply is stored in that
 * transaction. One that awaits is not run again under the same idempotency key if a crash cuts it off.
 */
export type Handler<Name extends OperationName> = (
  input: ParsedInput<Name>,
  call: {
    signal: AbortSignal;
    /** The calling agent's, and empty for the user. */
    sessionId: string;
    /** The device or API token that calls. */
    credential?: { id: string; kind: CredentialKind };
    /** The network address that the call comes from. */
    peer?: string;
  },
) => Output<Name> | Promise<Output<Name>>;

export type Handlers = { [Name in OperationName]: Handler<Name> };
