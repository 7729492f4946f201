import { Fragment, type ReactNode } from 'react';
import { createStore, useStore } from '../data/store.ts';

const shown = createStore<{ key: number; dialog: ReactNode } | undefined>(undefined);
let opened = 0;

/** Takes the place of the dialog before it. It outlives its view, since a toast's Undo can end in a conflict. */
export function showDialog(render: (close: () => void) => ReactNode): void {
  const key = ++opened;
  shown.set({ key, dialog: render(() => shown.get()?.key === key && shown.set(undefined)) });
}

export function ChangeDialogs() {
  const current = useStore(shown);
  return current && <Fragment key={current.key}>{current.dialog}</Fragment>;
}
