import { createStore } from '../data/store.ts';
import type { View } from './views.tsx';

export interface Destination {
  view: View;
  /** Beside the active panel, in place of a tab next to it. */
  split?: 'right' | 'below';
}

/** The latest request to show a view. The workspace follows it. */
export const destination = createStore<Destination | undefined>(undefined);
export const newAgentOpen = createStore(false);
export const overlay = createStore<'palette' | 'keys' | undefined>(undefined);

export const openView = (view: View, split?: Destination['split']): void => destination.set({ view, split });
