import type { ComponentProps } from 'react';
import { openView } from './navigation.ts';
import { pathOf, type View } from './views.tsx';

/** A click opens a tab of the workspace, and with Alt a split. The browser's own ways to open a link still work. */
export function ViewLink({ view, ...props }: ComponentProps<'a'> & { view: View }) {
  return (
    <a
      href={pathOf(view)}
      onClick={(event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        openView(view, event.altKey ? 'right' : undefined);
      }}
      {...props}
    />
  );
}
