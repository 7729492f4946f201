import { useReactFlow } from '@xyflow/react';
import { type RefObject, useEffect, useEffectEvent, useRef } from 'react';
import type { Layout } from './layout.ts';

export const MIN_ZOOM = 0.05;
/** Below this a title cannot be read, so a larger graph starts at its top left corner. */
const READABLE_ZOOM = 0.75;
/** One that nearly fits is shown whole all the same. */
const WHOLE_ZOOM = 0.6;
const MARGIN_PX = 24;

/** Keeps the graph in view as it grows or its frame changes, until the user moves it. */
export function useCamera(frame: RefObject<HTMLElement | null>, { width, height }: Layout, ready: boolean) {
  const flow = useReactFlow();
  const moved = useRef(false);

  function frameAll(least: number) {
    const { clientWidth = 0, clientHeight = 0 } = frame.current ?? {};
    const fitting = Math.min((clientWidth - 2 * MARGIN_PX) / width, (clientHeight - 2 * MARGIN_PX) / height);
    const zoom = fitting >= WHOLE_ZOOM ? Math.min(1, fitting) : Math.max(least, fitting);
    const centred = (room: number, size: number) => Math.round(Math.max(MARGIN_PX, (room - size * zoom) / 2));
    void flow.setViewport({ x: centred(clientWidth, width), y: centred(clientHeight, height), zoom });
  }

  const follow = useEffectEvent(() => moved.current || frameAll(READABLE_ZOOM));
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new observer reports at once, which fits the new size
  useEffect(() => {
    if (!ready || !frame.current) return undefined;
    const observer = new ResizeObserver(() => follow());
    observer.observe(frame.current);
    return () => observer.disconnect();
  }, [frame, ready, width, height]);

  const release = () => {
    moved.current = true;
  };
  return {
    release,
    fitAll() {
      release();
      frameAll(MIN_ZOOM);
    },
    zoom(step: number) {
      release();
      void (step > 0 ? flow.zoomIn() : flow.zoomOut());
    },
    /** Pans just far enough to show an element of the graph. */
    reveal(element: Element) {
      const [box, room] = [element.getBoundingClientRect(), frame.current?.getBoundingClientRect()];
      if (!room) return;
      const shift = (before: number, after: number) => Math.max(0, before + MARGIN_PX) - Math.max(0, after + MARGIN_PX);
      const { x, y, zoom } = flow.getViewport();
      const dx = shift(room.left - box.left, box.right - room.right);
      const dy = shift(room.top - box.top, box.bottom - room.bottom);
      if (!dx && !dy) return;
      release();
      void flow.setViewport({ x: x + dx, y: y + dy, zoom });
    },
  };
}
