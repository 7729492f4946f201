import { useCallback, useLayoutEffect, useRef } from 'react';
import { createPortal } from 'react-dom';
import { createPreference, createStore, useStore } from '../../data/store.ts';
import type { Destination } from '../navigation.ts';
import type { View } from '../views.tsx';
import { Panel } from './panel.tsx';

/**
 * The dock is as large as the rest of the first page, so the addressed view is drawn without it. It lives in a node of
 * its own, which the dock then takes in: nothing is drawn twice, and what the user has typed meanwhile stays.
 */
interface FirstPanel {
  view: View;
  node: HTMLElement;
  visible: boolean;
  docked: boolean;
  /** Where the user has asked to go while there was no dock. */
  missed: Destination[];
}

export const firstPanel = createStore<FirstPanel | undefined>(undefined);

/** Among splits a view's place is not known before the dock is there, so it waits. */
export const wasSplit = createPreference('split', false);

export function beginFirstPanel(view: View): FirstPanel {
  const first = { view, node: document.createElement('div'), visible: true, docked: false, missed: [] };
  first.node.className = 'h-full';
  firstPanel.set(first);
  return first;
}

export function FirstPanelContent() {
  const first = useStore(firstPanel);
  return first && createPortal(<Panel view={first.view} visible={first.visible} />, first.node);
}

/** A node that is moved loses its focus and how far it was scrolled. */
function move(node: HTMLElement, place: HTMLElement): void {
  const focused = document.activeElement;
  const scrolled = [...node.querySelectorAll('*')].filter(({ scrollTop }) => scrollTop > 0);
  const tops = scrolled.map(({ scrollTop }) => scrollTop);
  place.append(node);
  for (const [index, element] of scrolled.entries()) element.scrollTop = tops[index] ?? 0;
  if (focused instanceof HTMLElement && node.contains(focused)) focused.focus({ preventScroll: true });
}

/** Where the first panel is until the dock has it, below the room for the tabs. */
export function BeforeDock({ node }: { node: HTMLElement }) {
  const place = useCallback((element: HTMLElement | null) => element?.append(node), [node]);
  return <div ref={place} className="absolute inset-0 border-canvas border-t-36" />;
}

/** The first panel's place in the dock, until it is closed. */
export function InDock({ node, visible }: { node: HTMLElement; visible: boolean }) {
  const place = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = place.current as HTMLElement;
    function take(): void {
      // The dock renders a panel before it gives it a size, and nothing can be scrolled without one.
      if (visible && !element.clientHeight) return;
      sized.disconnect();
      if (node.parentNode !== element) move(node, element);
      const first = firstPanel.get();
      firstPanel.set(first && { ...first, visible, docked: true });
    }
    const sized = new ResizeObserver(take);
    sized.observe(element);
    take();
    return () => sized.disconnect();
  }, [node, visible]);
  useLayoutEffect(() => () => firstPanel.set(undefined), []);
  return <div ref={place} className="h-full" />;
}
