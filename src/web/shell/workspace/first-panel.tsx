import { useLayoutEffect, useRef } from 'react';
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

/** Shows the first panel here. */
export function FirstPanelPlace({ node, className }: { node: HTMLElement; className: string }) {
  const place = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const focused = document.activeElement;
    place.current?.append(node);
    if (focused instanceof HTMLElement && node.contains(focused)) focused.focus({ preventScroll: true });
  }, [node]);
  return <div ref={place} className={className} />;
}
