import type { Changes } from '../changes/index.ts';
import type { Connections } from '../connections/index.ts';
import type { SessionKind, Settings } from '../contract/index.ts';
import type { Folders } from '../folders/index.ts';
import type { Providers, ToolResult, ToolSpec } from '../providers/index.ts';
import type { Clock, Store } from '../store/index.ts';
import { Approvals } from './approvals.ts';
import { Attachments } from './attachments.ts';
import { Gate } from './gate/gate.ts';
import { createHooks, type Hooks } from './hooks.ts';
import { Mailbox } from './mailbox.ts';
import { Pool } from './pool.ts';
import { RunQueue } from './queue/run-queue.ts';
import { SessionRecords } from './records.ts';
import { Rules } from './rules.ts';
import { Runner } from './runner.ts';
import { Spare } from './spare.ts';
import { Streams } from './transcript/streams.ts';
import { Transcripts } from './transcript/transcripts.ts';
import { TurnLog } from './turn-log.ts';
import { Ledger } from './usage/ledger.ts';

export interface Dependencies {
  store: Store;
  clock: Clock;
  dataDir: string;
  connections: Connections;
  folders: Folders;
  providers: Providers;
  changes: Changes;
  /** Crewdeck's own tools. */
  tools: {
    list(kind: SessionKind): Promise<ToolSpec[]>;
    call(
      session: { id: string; kind: SessionKind },
      name: string,
      input: unknown,
      signal: AbortSignal,
    ): Promise<ToolResult>;
  };
  settings(): Settings;
  mcpUrl(): string;
}

/** The parts of this feature. They call each other, so each is handed the whole, and looks its peers up when it acts. */
export interface Core extends Dependencies {
  hooks: Hooks;
  records: SessionRecords;
  transcripts: Transcripts;
  streams: Streams;
  attachments: Attachments;
  mailbox: Mailbox;
  ledger: Ledger;
  rules: Rules;
  approvals: Approvals;
  gate: Gate;
  pool: Pool;
  spare: Spare;
  turnLog: TurnLog;
  runner: Runner;
  queue: RunQueue;
}

export function createCore(dependencies: Dependencies): Core {
  const { store, clock } = dependencies;
  const core = { ...dependencies } as Core;
  const records = new SessionRecords(store, (sessionId) => {
    const turn = core.runner.turnOf(sessionId);
    return {
      turn,
      hold: turn?.fileWait ? { gate: 'file', text: turn.fileWait } : core.queue.holdOf(sessionId),
      awaitingApproval: core.approvals.awaitedBy(sessionId, !!turn),
      hasProcess: core.pool.has(sessionId),
    };
  });
  const hooks = createHooks();
  const parts: Omit<Core, keyof Dependencies> = {
    hooks,
    records,
    transcripts: new Transcripts(store, clock),
    streams: new Streams(store),
    attachments: new Attachments(store, dependencies.dataDir),
    mailbox: new Mailbox(store, records, clock, hooks, () => core.queue.wake()),
    ledger: new Ledger(store, records, clock, hooks),
    rules: new Rules(
      store,
      clock,
      (sessionId) => records.rootOf(sessionId).id,
      () => core.gate.review(),
    ),
    approvals: new Approvals(core),
    gate: new Gate(core),
    pool: new Pool(core),
    spare: new Spare(core),
    turnLog: new TurnLog(core),
    runner: new Runner(core),
    queue: new RunQueue(core),
  };
  return Object.assign(core, parts);
}
