import type { Hold } from '../../contract/index.ts';
import { overlaps } from '../../folders/index.ts';
import type { Seat } from '../seat.ts';

interface Place {
  sessionId: string;
  providerId: string;
  folderPath: string;
  /** Of the folder's host. */
  connectionId: string | null;
  /** It runs on another machine, which has slots of its own and shares no folder. */
  seat?: Seat;
}

export interface RunningTurn extends Place {
  /** `away`: it waits on a person and has given up its slot. `returning`: it has its answer and needs one again. */
  slot: 'held' | 'away' | 'returning';
}

/** The next message of a mailbox. */
export interface Candidate extends Place {
  messageId: string;
  fromUser: boolean;
  /** Lower is older. */
  position: number;
  notBefore: number | null;
}

export interface QueueState {
  running: RunningTurn[];
  candidates: Candidate[];
  budgets: Map<string, number>;
  parallel: boolean;
  /** The sessions that another feature holds, as for a budget. */
  barred?: Map<string, Hold | undefined>;
  now: number;
}

export interface Schedule {
  /** Sessions whose running turn gets a slot again. */
  resume: string[];
  start: Candidate[];
  holds: Map<string, Hold>;
  /** When the passing of time alone would change this. */
  wakeAt: number | undefined;
}

/** Turns that wait on people keep their processes, so a provider may have this many for each slot. */
const PROCESSES_PER_SLOT = 2;

/** Decides which turns run. Returning turns go first, then the user's messages, then the rest, oldest first. */
export function schedule({ running, candidates, budgets, parallel, barred, now }: QueueState): Schedule {
  const plan: Schedule = { resume: [], start: [], holds: new Map(), wakeAt: undefined };
  const loads = new Map<string, { budget: number; slots: number; processes: number }>();
  const loadOf = ({ providerId, seat }: Place) => {
    if (seat) return { budget: Number.POSITIVE_INFINITY, slots: 0, processes: 0 };
    const load = loads.get(providerId) ?? { budget: budgets.get(providerId) ?? 0, slots: 0, processes: 0 };
    loads.set(providerId, load);
    return load;
  };
  const noSlot = (place: Place): Hold | undefined => {
    const { slots, budget } = loadOf(place);
    if (slots < budget) return undefined;
    return { gate: 'provider', text: `Waiting for a ${place.providerId} slot (${budget} of ${budget} in use)` };
  };
  const busyFolders: Place[] = [...running];

  function barOn({ sessionId }: Place): Hold | undefined {
    const hold = barred?.get(sessionId);
    if (hold?.until) plan.wakeAt = Math.min(plan.wakeAt ?? hold.until, hold.until);
    return hold;
  }

  function holdOf(candidate: Candidate): Hold | undefined {
    const { notBefore, providerId, folderPath, connectionId, seat } = candidate;
    if (notBefore !== null && notBefore > now) {
      plan.wakeAt = Math.min(plan.wakeAt ?? notBefore, notBefore);
      return { gate: 'rate_limit', text: `Rate limited by ${providerId}`, until: notBefore };
    }
    if (
      !parallel &&
      busyFolders.some(
        (busy) => busy.seat === seat && busy.connectionId === connectionId && overlaps(busy.folderPath, folderPath),
      )
    ) {
      return { gate: 'folder', text: 'Waiting for another turn in this folder (Parallel is off)' };
    }
    const { processes, budget } = loadOf(candidate);
    if (processes < budget * PROCESSES_PER_SLOT) return noSlot(candidate);
    return {
      gate: 'processes',
      text: `Waiting for a ${providerId} process (${processes} are open; some wait for you)`,
    };
  }

  for (const turn of running) {
    // One that is barred may wait for days, and must not keep other work from starting.
    if (turn.slot !== 'returning' || !barOn(turn)) loadOf(turn).processes++;
    if (turn.slot === 'held') loadOf(turn).slots++;
  }
  for (const turn of running.filter(({ slot }) => slot === 'returning')) {
    const hold = barOn(turn) ?? noSlot(turn);
    if (hold) plan.holds.set(turn.sessionId, hold);
    else {
      loadOf(turn).slots++;
      plan.resume.push(turn.sessionId);
    }
  }

  const inTurn = new Set(running.map((turn) => turn.sessionId));
  const waiting = candidates
    .filter((candidate) => !inTurn.has(candidate.sessionId))
    .sort((a, b) => Number(b.fromUser) - Number(a.fromUser) || a.position - b.position);
  for (const candidate of waiting) {
    const hold = barOn(candidate) ?? holdOf(candidate);
    if (hold) plan.holds.set(candidate.sessionId, hold);
    else {
      loadOf(candidate).slots++;
      loadOf(candidate).processes++;
      busyFolders.push(candidate);
      plan.start.push(candidate);
    }
  }
  return plan;
}
