import type { Settings } from '../contract/index.ts';
import { reachable } from './reach.ts';

export interface Hop {
  from: string;
  to: string;
  at: number;
}

export type Limits = Pick<Settings, 'relayWindowMinutes' | 'relaysOneWay' | 'relaysPerPair' | 'relaysPerSender'>;

export const windowStart = (now: number, { relayWindowMinutes }: Pick<Limits, 'relayWindowMinutes'>): number =>
  now - relayWindowMinutes * 60_000;

/** Whether the hop would start another lap of a ring of three or more that has gone round `laps` times. */
function lapsRing(recent: Hop[], { from, to }: Hop, laps: number): boolean {
  const wornFrom = (sender: string) => {
    const targets = recent.flatMap((hop) => (hop.from === sender ? hop.to : []));
    return [...new Set(targets)].filter((target) => targets.filter((other) => other === target).length >= laps);
  };
  if (!wornFrom(from).includes(to)) return false;
  const onward = wornFrom(to).filter((id) => id !== from);
  return reachable(onward, (id) => (id === to ? [] : wornFrom(id))).has(from);
}

/** Why `next` must be held, given the relays that count; undefined if it may go. */
export function whyHeld(counted: Hop[], next: Hop, limits: Limits): string | undefined {
  const { from, to } = next;
  if (from === to) return 'an agent cannot send to itself';
  const recent = counted.filter(({ at }) => at > windowStart(next.at, limits));
  const sent = recent.filter((hop) => hop.from === from);
  const oneWay = sent.filter((hop) => hop.to === to).length;
  const pair = oneWay + recent.filter((hop) => hop.from === to && hop.to === from).length;
  // A ring may go round as often as a pair may go back and forth.
  const laps = Math.ceil(limits.relaysPerPair / 2);
  const within = `within ${limits.relayWindowMinutes} minutes`;
  if (oneWay >= limits.relaysOneWay)
    return `the limit of ${limits.relaysOneWay} from one agent to another ${within} is reached`;
  if (pair >= limits.relaysPerPair)
    return `the limit of ${limits.relaysPerPair} between two agents ${within} is reached`;
  if (sent.length >= limits.relaysPerSender)
    return `the limit of ${limits.relaysPerSender} from one sender ${within} is reached`;
  return lapsRing(recent, next, laps) ? `it would start lap ${laps + 1} of a ring of agents ${within}` : undefined;
}
