import type { TurnWatch } from '../changes/index.ts';
import type { ApprovalOutcome } from '../contract/index.ts';
import type { Agent } from '../providers/index.ts';
import type { RunningTurn } from './queue/schedule.ts';
import type { Recorder } from './transcript/recorder.ts';

/** A turn while it runs. */
export interface Turn extends RunningTurn {
  id: string;
  startedAt: number;
  recorder: Recorder;
  /** Aborts once the turn is being stopped or has ended. */
  signal: AbortSignal;
  /** Set once the program has been given the message. */
  agent?: Agent;
  phase: 'thinking' | 'streaming' | 'tool';
  /** When the program last said anything. */
  heardAt: number;
  /** The ids of the calls that have come to the gate. */
  steps: Set<string>;
  /** The step at which the user last renewed the step budget. */
  stepsCleared: number;
  stepQuestion?: Promise<ApprovalOutcome>;
  /** Set by its first tool call. */
  changes?: Promise<TurnWatch>;
  /** The file that it waits for, and who holds it. */
  fileWait?: string;
}
