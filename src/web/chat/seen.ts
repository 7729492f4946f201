import { type RefObject, useEffect } from 'react';
import type { Session } from '../../contract/index.ts';
import { call } from '../data/api.ts';

/** Clears `unseen` once the panel is in view: not behind another panel, and not in a hidden browser tab. */
export function useMarkSeen({ id, unseen }: Session, panel: RefObject<HTMLElement | null>): void {
  useEffect(() => {
    const element = panel.current;
    if (!unseen || !element) return undefined;
    const look = () => {
      if (document.hidden || !element.checkVisibility({ visibilityProperty: true })) return;
      // If this is refused the mark stays, which is the whole of the harm.
      call('session.update', { id, unseen: false }).catch(() => {});
    };
    const observer = new IntersectionObserver(look);
    observer.observe(element);
    document.addEventListener('visibilitychange', look);
    return () => {
      observer.disconnect();
      document.removeEventListener('visibilitychange', look);
    };
  }, [id, unseen, panel]);
}
