import { join, relative } from 'node:path';
import { type ChangeProblem, messageOf } from '../../contract/index.ts';
import { reportFault } from '../../store/index.ts';
import { type Effect, openChangeSet, type TurnFacts, type TurnWatch } from '../attribution/turn.ts';
import type { Context } from '../context.ts';
import type { Difference } from '../snapshots/snapshots.ts';

/** A copy of a folder on another machine, in which only one card's sessions work. */
export interface Checkout {
  /** Its path there. */
  root: string;
  /**
   * Calls `record` with what has changed since the last collection, by paths within the folder. Collections take turns.
   * Once the machine is lost there is nothing more to collect, which is no failure.
   */
  collect(record: (difference: Difference) => void): Promise<void>;
}

/** Writes the ChangeSet of a turn that runs in a checkout. It catches up after each call that can write. */
export class AwayTurn implements TurnWatch {
  readonly id: string;
  readonly sessionId: string;
  private readonly root: string;
  private readonly writing = new Set<string>();
  private readonly declared = new Set<string>();

  constructor(
    private readonly context: Context,
    facts: TurnFacts,
    private readonly checkout: Checkout,
  ) {
    this.id = openChangeSet(context, facts).id;
    this.sessionId = facts.sessionId;
    this.root = facts.folder.path;
  }

  async admit(callId: string, { writes, undeclared }: Effect): Promise<undefined> {
    if (undeclared || writes.length > 0) this.writing.add(callId);
    for (const { path } of writes) this.declared.add(relative(this.checkout.root, path));
  }

  async settle(callId: string): Promise<void> {
    if (this.writing.delete(callId)) await this.collect();
  }

  async close(): Promise<void> {
    this.writing.clear();
    await this.collect();
    this.context.journal.update(this.id, { open: false });
  }

  private collect(): Promise<void> {
    const { store, journal } = this.context;
    const report = (problem: ChangeProblem) => store.transaction(() => journal.report(this.id, problem));
    const record = ({ transitions, skipped }: Difference) => {
      for (const change of transitions) {
        const attribution = this.declared.has(change.path) ? 'declared' : 'inferred';
        journal.record(this.id, { ...change, path: join(this.root, change.path) }, { attribution, away: true });
      }
      journal.pairRenames(this.id);
      for (const { path, reason } of skipped)
        report({ type: 'left_out', text: `${path} changed and is left out: ${reason}.` });
    };
    return this.checkout
      .collect((difference) => store.transaction(() => record(difference)))
      .catch((error: unknown) => report({ type: 'error', text: `A change could not be recorded: ${messageOf(error)}` }))
      .catch(reportFault);
  }
}
