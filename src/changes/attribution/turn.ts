import { eq } from 'drizzle-orm';
import { type ChangeProblem, type Folder, messageOf } from '../../contract/index.ts';
import { among, newId, reportFault } from '../../store/index.ts';
import { readWithinLimit, same, TOO_LARGE, type Version } from '../content.ts';
import type { Context, Site } from '../context.ts';
import { changeSets, openWrites } from '../tables.ts';
import { NO_FILES, shownPath } from '../views.ts';
import { checkpointFailure, lacksGit } from './findings.ts';
import { checkSeen, takeLocks, type Waiting } from './guard.ts';
import type { Window } from './timeline.ts';
import { recordUngated, type UngatedFile } from './ungated.ts';

export interface TurnFacts {
  turnId: string;
  sessionId: string;
  folder: Folder;
  author: string;
  providerId: string;
  prompt: string;
  startedAt: number;
}

/** What a tool call can do to files. Paths are absolute. */
export interface Effect {
  reads: string[];
  /** `whole`: it replaces or deletes the file whatever that holds. */
  writes: { path: string; whole: boolean; movedFrom?: string }[];
  /** It can change files that it does not name. */
  undeclared: boolean;
}

interface OpenWrite {
  path: string;
  whole: boolean;
  movedFrom: string | undefined;
  before: Version | 'too_large';
  /** Its row in the table of open writes. */
  row?: number;
  announceEnd?(after: Version): void;
}

/** What the file at a resolved path holds. */
export interface Found {
  real: string;
  content: Version;
}

interface OpenCall {
  writes: OpenWrite[];
  undeclared: boolean;
  /** Open while the folder's changes may be this call's. */
  window?: Window<TurnChanges>;
}

/** What a turn tells its ChangeSet. Where the folder is the turn's own, nothing hangs on when a change was made. */
export type TurnWatch = Pick<TurnChanges, 'id' | 'sessionId' | 'admit' | 'settle' | 'close'> &
  Partial<Pick<TurnChanges, 'found' | 'setBackground' | 'watchUngated' | 'recordUngated'>>;

/** A turn that was parked goes on with the ChangeSet that it has. */
export const openChangeSet = ({ store, journal }: Context, { folder, startedAt, ...facts }: TurnFacts) =>
  store.transaction(() => {
    const row = store.db
      .insert(changeSets)
      .values({ ...facts, id: newId('c'), folderId: folder.id, open: true, counts: NO_FILES, createdAt: startedAt })
      .onConflictDoUpdate({ target: changeSets.turnId, set: { open: true } })
      .returning()
      .get();
    journal.touch(row.id);
    return row;
  });

/** Watches the tool calls of one turn and writes its ChangeSet. It holds the files that it changes until it closes. */
export class TurnChanges {
  readonly id: string;
  readonly name: string;
  readonly sessionId: string;
  readonly root: string;
  readonly startedAt: number;
  lockName: (path: string) => string = (path) => path;
  private readonly ready: Promise<void>;
  private readonly calls = new Map<string, OpenCall>();
  /** Work under way that the ChangeSet must wait for. */
  private readonly admitting = new Set<Promise<unknown>>();
  private readonly settling = new Set<Promise<unknown>>();
  private readonly justRead = new Map<string, Found>();
  private readonly written = new Set<string>();
  private closing = false;
  private checkpointed: boolean;

  constructor(
    private readonly context: Site,
    facts: TurnFacts,
  ) {
    this.name = facts.author;
    this.sessionId = facts.sessionId;
    this.root = facts.folder.path;
    this.startedAt = facts.startedAt;
    const { id, checkpoint } = openChangeSet(context, facts);
    this.id = id;
    this.ready = context.lockNames(this.root).then((lockName) => {
      this.lockName = lockName;
    });
    this.ready.catch(() => {});
    this.checkpointed = checkpoint !== null;
  }

  /** Gets ready to record a call that is about to run. Gives the reason, worded for the agent, if it must not. */
  admit(callId: string, effect: Effect, waiting: Waiting): Promise<string | undefined> {
    return this.track(this.admitting, this.prepare(callId, effect, waiting));
  }

  /** What admitting a call with one file read of it. A tool that goes by this needs no second read over a slow link. */
  found(callId: string): Found | undefined {
    return this.justRead.get(callId);
  }

  /** Records what a call did. `failed`: it failed or was cut short, so a change to its files may be somebody else's. */
  settle(callId: string, how: 'done' | 'failed'): Promise<void> {
    this.justRead.delete(callId);
    const call = this.calls.get(callId);
    if (!call) return Promise.resolve();
    this.calls.delete(callId);
    const recorded = this.record(Promise.all([this.recordWrites(call.writes, how), this.closeWindow(call)]));
    return recorded.then(() => this.checkpoint());
  }

  /** A command in the background claims nothing. It keeps what it changed while the model waited for it. */
  setBackground(callId: string, background: boolean): void {
    const call = this.calls.get(callId);
    if (call?.undeclared) void this.record(background ? this.closeWindow(call) : this.openWindow(call));
  }

  /** Catches up with a command that is running already. */
  watchUngated(callId: string): void {
    if (this.closing) return;
    const call = { writes: [], undeclared: true };
    this.calls.set(callId, call);
    this.report({ type: 'error', text: 'A command started unannounced, so its first changes may be missing.' });
    void this.record(this.openWindow(call));
  }

  recordUngated(files: UngatedFile[]): void {
    if (this.closing) return;
    void this.record(this.ready.then(() => recordUngated(this.context, this, files)));
    this.checkpoint();
  }

  /** Holds a file that the turn's command was found to have changed. */
  keep(key: string): void {
    this.written.add(key);
    void this.context.locks.acquire(this, [key]);
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.admitting);
    this.closing = true;
    for (const callId of [...this.calls.keys()]) void this.settle(callId, 'failed');
    await Promise.all(this.settling);
    this.checkpoint();
    await Promise.allSettled(this.admitting);
    this.context.locks.release(this);
    this.context.journal.update(this.id, { open: false, commandTree: null });
  }

  private track<T>(set: Set<Promise<unknown>>, work: Promise<T>): Promise<T> {
    set.add(work);
    return work.finally(() => set.delete(work));
  }

  private report(problem: ChangeProblem): void {
    this.context.store.transaction(() => this.context.journal.report(this.id, problem));
  }

  /** Keeps the ChangeSet open for `work`, and states its failure there. */
  private record(work: Promise<unknown>): Promise<void> {
    const failed = (error: unknown) =>
      this.report({ type: 'error', text: `A change could not be recorded: ${messageOf(error)}` });
    return this.track(this.settling, work.then(() => {}, failed).catch(reportFault));
  }

  private async openWindow(call: OpenCall): Promise<void> {
    if (call.window) return;
    call.window = { owner: this, root: this.root };
    await this.scan(call.window);
  }

  /** A declared write stores what it replaces, so a turn that begins with one is checkpointed after it. */
  private checkpoint(): void {
    if (!this.checkpointed) void this.track(this.admitting, this.scan().catch(reportFault));
  }

  /** The turn's first scan is its checkpoint. */
  private async scan(opens?: Window<TurnChanges>): Promise<void> {
    const { store, timeline } = this.context;
    const first = !this.checkpointed;
    this.checkpointed = true;
    const snapshot = await timeline.scan(this.root, { opens });
    // Declared writes are recorded without git.
    if (!opens && lacksGit(snapshot)) return;
    if (snapshot instanceof Error) this.report(checkpointFailure(snapshot));
    else if (first)
      store.db.update(changeSets).set({ checkpoint: snapshot.tree }).where(eq(changeSets.id, this.id)).run();
  }

  private async closeWindow(call: OpenCall): Promise<void> {
    const closes = call.window;
    call.window = undefined;
    if (closes) await this.context.timeline.scan(this.root, { closes });
  }

  private async prepare(callId: string, effect: Effect, waiting: Waiting): Promise<string | undefined> {
    const { host, seen } = this.context;
    const resolved = await Promise.all(
      effect.writes.map(async ({ path, whole, movedFrom }) => ({
        whole,
        path: await host.resolve(path),
        movedFrom: movedFrom && (await host.resolve(movedFrom)),
      })),
    );
    const targets = [...new Map(resolved.map((write) => [write.path, write])).values()];
    // A program may start its next call before the end of the last one has been heard of.
    for (const [id, { writes }] of this.calls) {
      if (writes.some((open) => targets.some(({ path }) => path === open.path))) void this.settle(id, 'done');
    }
    await Promise.all([this.ready, ...this.settling]);

    for (const named of effect.reads) {
      const path = await host.resolve(named);
      const version = await readWithinLimit(host, path).catch(() => null);
      if (!version || version === 'too_large') continue;
      seen.saw(this.sessionId, path, version);
      this.justRead.set(callId, { real: path, content: version });
    }
    const writes = targets.length > 0 ? await this.openWrites(targets, waiting) : [];
    if (typeof writes === 'string') return writes;
    for (const { path, before } of writes)
      if (before && before !== 'too_large') this.justRead.set(callId, { real: path, content: before });
    const call: OpenCall = { writes, undeclared: effect.undeclared };
    if (call.undeclared) await this.openWindow(call);
    else if (writes.length === 0) this.checkpoint();
    if (writes.length > 0 || call.undeclared) this.calls.set(callId, call);
    return undefined;
  }

  private async openWrites(targets: Omit<OpenWrite, 'before'>[], waiting: Waiting): Promise<OpenWrite[] | string> {
    const { host, store, blobs, timeline } = this.context;
    const paths = targets.map(({ path }) => path);
    const unavailable = await takeLocks(this.context, this, paths, waiting);
    if (unavailable) return unavailable;
    let opened = false;
    try {
      const writes: OpenWrite[] = await Promise.all(
        targets.map(async (target) => ({ ...target, before: await readWithinLimit(host, target.path) })),
      );
      for (const { path, whole, before } of writes) {
        const unseen = whole && before !== 'too_large' && (await checkSeen(this.context, this, path, before));
        if (unseen) return unseen;
      }
      // What the files hold is on disk before the program may touch them.
      store.transaction(() => {
        for (const write of writes) {
          const { path, before } = write;
          if (before === 'too_large') continue;
          const row = { changeSetId: this.id, path, beforeHash: blobs.put(before), beforeMode: before?.mode };
          write.row = store.db.insert(openWrites).values(row).returning().get().id;
          store.afterCommit(() => {
            write.announceEnd = timeline.announce(path, before);
          });
        }
      });
      opened = true;
      return writes;
    } finally {
      if (!opened) this.releaseUnwritten(paths);
    }
  }

  private async recordWrites(writes: OpenWrite[], how: 'done' | 'failed'): Promise<void> {
    if (writes.length === 0) return;
    const { host, store, journal, seen } = this.context;
    const afters = await Promise.all(
      writes.map(({ path }) => readWithinLimit(host, path).catch(() => 'unreadable' as const)),
    );
    for (const [index, { before, announceEnd }] of writes.entries()) {
      const after = afters[index];
      announceEnd?.(typeof after === 'object' ? after : (before as Version));
    }
    try {
      store.transaction(() => {
        for (const [index, { path, whole, before }] of writes.entries()) {
          const after = afters[index] ?? null;
          if (typeof before === 'string' || typeof after === 'string') {
            const reason = after === 'unreadable' ? 'it could not be read' : TOO_LARGE;
            // A write that failed with its link may have been done all the same.
            if (how === 'done' || after === 'unreadable')
              journal.report(this.id, {
                type: 'left_out',
                text: `${shownPath(this.root, path)} ${how === 'done' ? 'changed' : 'may have changed'} and is left out: ${reason}.`,
              });
          } else if (!same(before, after)) {
            journal.record(this.id, { path, before, after }, { attribution: how === 'done' ? 'declared' : 'inferred' });
            if (whole && how === 'done') seen.saw(this.sessionId, path, after);
            else seen.changed(this.sessionId, { path, before, after });
          } else continue;
          this.written.add(this.lockName(path));
        }
        journal.pairRenames(
          this.id,
          new Map(writes.flatMap(({ movedFrom, path }) => (movedFrom ? [[movedFrom, path]] : []))),
        );
        store.db
          .delete(openWrites)
          .where(
            among(
              openWrites.id,
              writes.flatMap(({ row }) => row ?? []),
            ),
          )
          .run();
      });
    } finally {
      this.releaseUnwritten(writes.map(({ path }) => path));
    }
  }

  private releaseUnwritten(paths: string[]): void {
    const open = new Set([...this.calls.values()].flatMap(({ writes }) => writes.map(({ path }) => path)));
    const keys = paths.filter((path) => !open.has(path)).map(this.lockName);
    this.context.locks.release(
      this,
      keys.filter((key) => !this.written.has(key)),
    );
  }
}
