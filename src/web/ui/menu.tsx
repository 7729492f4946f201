import { type ComponentProps, cloneElement, createElement, type FunctionComponent, useState } from 'react';
import type * as Parts from './menu-parts.tsx';
import { toast } from './toast.tsx';

let parts: typeof Parts;

async function load(): Promise<void> {
  parts ??= await import('./menu-parts.tsx');
}

/** Until its first use a menu is only its button: the rest would be a fifth of the first page's code. */
export function Menu(props: Omit<ComponentProps<typeof Parts.Menu>, 'firstClick'>) {
  const [firstClick, setFirstClick] = useState<MouseEventInit>();
  if (firstClick) return <parts.Menu {...props} firstClick={firstClick} />;

  const prepare = () => load().catch(() => {});
  const open = (detail: number) =>
    load().then(
      () => setFirstClick({ bubbles: true, detail }),
      () => toast('The menu did not load. Reload the page.', { tone: 'danger' }),
    );
  return cloneElement(props.trigger, {
    'aria-haspopup': 'menu',
    'aria-expanded': false,
    onPointerEnter: prepare,
    onFocus: prepare,
    onClick: (event) => open(event.detail),
    onKeyDown(event) {
      if (event.key !== 'ArrowDown') return;
      event.preventDefault();
      event.stopPropagation();
      void open(0);
    },
  });
}

/** Rendered only inside an open menu, so its code is there. */
const part = <Name extends keyof typeof Parts>(name: Name) =>
  ((props: object) => createElement(parts[name] as FunctionComponent, props)) as (typeof Parts)[Name];

export const MenuItem = part('MenuItem');
export const MenuCheckbox = part('MenuCheckbox');
export const MenuChoice = part('MenuChoice');
export const MenuSeparator = part('MenuSeparator');
