import { useEffect, useLayoutEffect, useRef, useState } from 'react';

/** This close to the end counts as there. */
const NEAR_PX = 32;

/** Keeps a scroller at its end as its one child grows, unless the user has scrolled away from there. */
export function useFollow() {
  const scroller = useRef<HTMLDivElement>(null);
  const [away, setAway] = useState(false);
  const [follow] = useState(() => {
    let following = true;
    /** Where the view was when it went behind another tab, which makes the browser forget. */
    let parked: number | undefined;
    let top = 0;
    function park() {
      parked ??= top;
    }
    function sync(): void {
      const element = scroller.current;
      if (!element) return;
      if (element.clientHeight === 0) {
        park();
        return;
      }
      if (parked !== undefined) {
        element.scrollTop = parked;
        top = element.scrollTop;
      }
      parked = undefined;
      const end = element.scrollHeight - element.clientHeight;
      const { scrollTop } = element;
      // Content that shrinks moves the position up too, but no further than to the new end.
      if (scrollTop < Math.min(top, end) - 1) following = false;
      else if (scrollTop > top && end - scrollTop < NEAR_PX) following = true;
      else if (end === 0) following = true;
      if (following) element.scrollTop = end;
      top = element.scrollTop;
      setAway(end - top > NEAR_PX);
    }
    return {
      sync,
      park,
      /** Runs a scroll that is not the user's. */
      adjust(scroll: () => void) {
        const before = scroller.current?.scrollTop ?? 0;
        scroll();
        top += (scroller.current?.scrollTop ?? 0) - before;
      },
      /** Stays put if what the user has just opened pushes the end out of view. */
      release() {
        following = false;
        setTimeout(() => {
          const element = scroller.current;
          following ||= !!element && element.scrollHeight - element.clientHeight - element.scrollTop < 1;
        }, 100);
      },
      resume() {
        following = true;
        top = 0;
        sync();
      },
    };
  });
  useLayoutEffect(follow.sync);
  useLayoutEffect(() => follow.park, [follow]);
  useEffect(() => {
    const observer = new ResizeObserver(follow.sync);
    for (const element of [scroller.current, scroller.current?.firstElementChild])
      if (element) observer.observe(element);
    return () => observer.disconnect();
  }, [follow]);
  return { scroller, away, follow };
}
