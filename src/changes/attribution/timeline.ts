import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../contract/index.ts';
import { isInside, overlaps } from '../../folders/index.ts';
import { reportFault } from '../../store/index.ts';
import { readWithinLimit, type Transition, type Version } from '../content.ts';
import { groupBy } from '../selection.ts';
import type { Difference, Snapshot, Snapshots } from '../snapshots/snapshots.ts';
import { type KnownWrite, type Span, unexplained } from './gaps.ts';

const RESCAN_MS = 300;

/** The time for which a command that can write runs in a folder. */
export interface Window<Owner> {
  owner: Owner;
  root: string;
}

/** What changed between two scans. */
export interface Findings<Owner> {
  /** Each change that no known write explains, with the owners of the windows that were open on it. */
  changes: { change: Transition; suspects: Owner[] }[];
  skipped: { path: string; reason: string; suspects: Owner[] }[];
  failures: { error: unknown; suspects: Owner[] }[];
  /** The tree up to which each owner's commands are now accounted for; null once it has none running. */
  progress: Map<Owner, string | null>;
}

interface Request<Owner> {
  root: string;
  opens?: Window<Owner>;
  closes?: Window<Owner>;
  resolve(snapshot: Snapshot | Error): void;
}

type Mark = Span & { snapshot: Snapshot };
/** Its `after` is from the disk, and so may be newer than the snapshot. */
type Hidden = Transition & { readAt: number };
type Seen = Omit<Difference, 'transitions'> & { transitions: (Transition | Hidden)[] };

/**
 * Scans a folder whenever a command starts or ends there. Between two scans the set of running commands is constant,
 * so each change falls to exactly the commands that could have made it. Requests that come during a scan share the next.
 */
export class Timeline<Owner> {
  private tick = 0;
  private requests: Request<Owner>[] = [];
  private readonly windows = new Set<Window<Owner>>();
  private readonly scanning = new Set<string>();
  private readonly marks = new Map<string, Mark>();
  private writes: KnownWrite[] = [];

  constructor(
    private readonly snapshotsOf: (root: string) => Snapshots,
    private readonly record: (findings: Findings<Owner>) => void,
  ) {}

  /** Gives a snapshot from a scan that begins after this call, or why there is none. */
  scan(root: string, change: Pick<Request<Owner>, 'opens' | 'closes'> = {}): Promise<Snapshot | Error> {
    return new Promise((resolve) => {
      this.requests.push({ root, ...change, resolve });
      this.pump();
    });
  }

  /** Keeps a write that is about to happen off every command's account. Call the result with what the file then holds. */
  announce(path: string, before: Version): (after: Version) => void {
    const write: KnownWrite = { path, before, began: ++this.tick };
    this.writes.push(write);
    return (after) => {
      Object.assign(write, { after, ended: ++this.tick });
      if (this.marks.size === 0) this.forgetOldWrites();
    };
  }

  private pump(): void {
    for (const { root } of this.requests) {
      const others = [...this.windows, ...this.requests].map((other) => other.root);
      const roots = new Set([root]);
      for (const member of roots) for (const other of others) if (overlaps(member, other)) roots.add(other);
      if ([...this.scanning].some((busy) => [...roots].some((member) => overlaps(busy, member)))) continue;
      const batch = this.requests.filter((request) => roots.has(request.root));
      this.requests = this.requests.filter((request) => !roots.has(request.root));
      void this.step(
        [...roots].sort((a, b) => a.length - b.length),
        batch,
      );
    }
  }

  /** `roots` are outermost first. */
  private async step(roots: string[], batch: Request<Owner>[]): Promise<void> {
    for (const root of roots) this.scanning.add(root);
    const findings: Findings<Owner> = { changes: [], skipped: [], failures: [], progress: new Map() };
    const began = ++this.tick;
    const scans = await Promise.all(roots.map((root) => this.look(root, began)));

    const open = [...this.windows].filter(({ root }) => roots.includes(root));
    const ownersOf = (windows: Window<Owner>[]) => [...new Set(windows.map(({ owner }) => owner))];
    const suspectsFor = (path: string) => ownersOf(open.filter(({ root }) => isInside(root, path)));
    const counted = new Set<string>();
    const writes = groupBy(this.writes, ({ path }) => path);
    for (const { root, earlier, mark, difference, error } of scans) {
      if (error) findings.failures.push({ error, suspects: ownersOf(open.filter((window) => window.root === root)) });
      if (mark) this.marks.set(root, mark);
      if (!earlier || !mark || !difference) continue;
      // Nested folders both see a change; the outer one speaks for it.
      for (const change of difference.transitions.filter(({ path }) => !counted.has(path))) {
        counted.add(change.path);
        const gaps = unexplained(change, writes.get(change.path) ?? [], earlier, mark);
        for (const gap of gaps) findings.changes.push({ change: gap, suspects: suspectsFor(gap.path) });
        if (gaps.length > 0 && 'readAt' in change) this.remember(change);
      }
      for (const skipped of difference.skipped)
        findings.skipped.push({ ...skipped, suspects: suspectsFor(skipped.path) });
    }

    const scanOf = (root: string) => scans.find((scan) => scan.root === root);
    for (const { root, opens, closes } of batch) {
      if (closes) this.windows.delete(closes);
      if (opens && scanOf(root)?.mark) this.windows.add(opens);
    }
    for (const { owner } of open) findings.progress.set(owner, null);
    for (const { owner, root } of this.windows) {
      if (roots.includes(root)) findings.progress.set(owner, this.marks.get(root)?.snapshot.tree ?? null);
    }
    try {
      this.record(findings);
    } catch (error) {
      reportFault(error);
    }
    for (const root of roots) {
      this.scanning.delete(root);
      if (![...this.windows].some((window) => window.root === root)) this.marks.delete(root);
    }
    this.forgetOldWrites();
    for (const { root, resolve } of batch) resolve(scanOf(root)?.mark?.snapshot ?? (scanOf(root)?.error as Error));
    this.pump();
  }

  private async look(root: string, began: number) {
    const found: { root: string; earlier?: Mark; mark?: Mark; difference?: Seen; error?: Error } = {
      root,
      earlier: this.marks.get(root),
    };
    try {
      const snapshots = this.snapshotsOf(root);
      // Without this scan a command's changes are in no ChangeSet, so a failure that may pass gets another try.
      const snapshot = await snapshots.take().catch((error: unknown) => {
        if (error instanceof Refusal) throw error;
        return sleep(RESCAN_MS).then(() => snapshots.take());
      });
      found.mark = { began, snapshot, ended: ++this.tick };
      if (found.earlier) {
        const { transitions, skipped } = await snapshots.compare(found.earlier.snapshot, snapshot);
        const hidden = await this.hiddenByWrites(snapshots, transitions, found.earlier);
        found.difference = { transitions: [...transitions, ...hidden], skipped };
        found.mark.ended = ++this.tick;
      }
    } catch (error) {
      found.error = error as Error;
    }
    return found;
  }

  /** Two scans show no difference where a command has put back what a known write changed, or the file is ignored. */
  private async hiddenByWrites({ host, root }: Snapshots, visible: Transition[], since: Span): Promise<Hidden[]> {
    const hidden: Hidden[] = [];
    const known = new Set(visible.map(({ path }) => path));
    for (const { path, before, ended } of [...this.writes]) {
      if (ended === undefined || ended < since.began || known.has(path) || !isInside(root, path)) continue;
      known.add(path);
      const readAt = ++this.tick;
      const after = await readWithinLimit(host, path).catch(() => 'unreadable' as const);
      if (typeof after !== 'string') hidden.push({ path, before, after, readAt });
    }
    return hidden;
  }

  /** Keeps the next scan from finding the same change again. */
  private remember({ path, after, readAt }: Hidden): void {
    this.writes.push({ path, before: after, after, began: readAt, ended: readAt });
    this.writes.sort((a, b) => a.began - b.began);
  }

  /** A write matters only until every folder with a running command has been scanned after it. */
  private forgetOldWrites(): void {
    if (this.scanning.size > 0) return;
    const oldest = Math.min(...[...this.marks.values()].map((mark) => mark.began));
    this.writes = this.writes.filter(({ ended }) => ended === undefined || ended > oldest);
  }
}
