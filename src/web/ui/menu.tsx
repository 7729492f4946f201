import { type ComponentProps, cloneElement, createElement, type FunctionComponent, useRef, useState } from 'react';
import type * as Parts from './menu-parts.tsx';
import { toast } from './toast.tsx';

let parts: typeof Parts;

async function loadParts(): Promise<void> {
  parts ??= await import('./menu-parts.tsx');
}

interface Props extends Omit<ComponentProps<typeof Parts.Menu>, 'firstClick'> {
  /** Fetches the code of its items. */
  preload?(): Promise<void>;
}

/** Until its first use a menu is only its button: the rest would be a fifth of the first page's code. */
export function Menu({ preload, ...props }: Props) {
  const [firstClick, setFirstClick] = useState<MouseEventInit>();
  /** It has been opened, as far as the user can tell, and Escape closes it. */
  const opening = useRef(false);
  if (firstClick) return <parts.Menu {...props} firstClick={firstClick} />;

  const load = () => Promise.all([loadParts(), preload?.()]);
  const prepare = () => load().catch(() => {});
  function open(detail: number): void {
    opening.current = true;
    load().then(
      () => opening.current && setFirstClick({ bubbles: true, detail }),
      () => {
        opening.current = false;
        toast('The menu did not load. Reload the page.', { tone: 'danger' });
      },
    );
  }
  return cloneElement(props.trigger, {
    'aria-haspopup': 'menu',
    'aria-expanded': false,
    onPointerEnter: prepare,
    onFocus: prepare,
    onClick: (event) => open(event.detail),
    onKeyDown(event) {
      const cancels = event.key === 'Escape' && opening.current;
      if (event.key !== 'ArrowDown' && !cancels) return;
      event.preventDefault();
      event.stopPropagation();
      if (!cancels) return open(0);
      opening.current = false;
      setFirstClick(undefined);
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
