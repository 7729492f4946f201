import type { Relay } from '../../contract/index.ts';
import { createStore } from '../data/store.ts';

export type Flight = Omit<Relay, 'text'>;

/** As long as the dot's way and the flash take together in team.css. */
const SHOWN_MS = 2000;
const MAX_FLIGHTS = 20;

/** The relays that have just fired. */
export const flights = createStore<Flight[]>([]);
/** The relay whose chain the graph highlights. */
export const tracedRelay = createStore<string | undefined>(undefined);
/** The session whose links alone are shown in full. */
export const focusedAgent = createStore<string | undefined>(undefined);
/** The card that the list is to show, for as long as it stays highlighted. */
export const soughtCard = createStore<{ id: string } | undefined>(undefined);

export function launch(relay: Flight): void {
  tracedRelay.set(relay.id);
  flights.set([...flights.get().slice(1 - MAX_FLIGHTS), relay]);
  setTimeout(() => flights.set(flights.get().filter((other) => other !== relay)), SHOWN_MS);
}

export function seekCard(id: string): void {
  const sought = { id };
  soughtCard.set(sought);
  setTimeout(() => soughtCard.get() === sought && soughtCard.set(undefined), SHOWN_MS);
}

export const toggleFocus = (id: string): void => focusedAgent.set(focusedAgent.get() === id ? undefined : id);
