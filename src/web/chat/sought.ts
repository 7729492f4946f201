import { createStore } from '../data/store.ts';
import { type Destination, openView } from '../shell/navigation.ts';

type Spot = { sessionId: string } & ({ turnId: string } | { n: number });

/** The turn or item that its session's chat is to scroll to. */
export const sought = createStore<Spot | undefined>(undefined);

export function openChatAt(spot: Spot, split?: Destination['split']): void {
  sought.set(spot);
  openView({ name: 'chat', id: spot.sessionId }, split);
}
