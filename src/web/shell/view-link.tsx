import type { ComponentProps } from 'react';
import { connected } from '../data/live.ts';
import { openView } from './navigation.ts';
import { pathOf, type View, views } from './views.tsx';

/** Fetches code that is about to be needed. A fetch that fails is never repeated, so none is risked while the hub is away. */
export const whileConnected = (preload?: () => unknown): void => void (connected.get() && preload?.());

/** A click opens a tab of the workspace, and with Alt a split. The browser's own ways to open a link still work. */
export function ViewLink({ view, ...props }: ComponentProps<'a'> & { view: View }) {
  const prepare = () => whileConnected(views[view.name].Content.preload);
  return (
    <a
      href={pathOf(view)}
      onClick={(event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        openView(view, event.altKey ? 'right' : undefined);
      }}
      onPointerEnter={prepare}
      onFocus={prepare}
      {...props}
    />
  );
}
