import type { Page } from '@playwright/test';

const FRAMES = 240;
/** One frame at 60 a second, and the jitter of its clock. */
export const FRAME_MS = 17;

/** The time from each frame to the next, while the list scrolls or the graph is dragged. */
export function frameTimes(page: Page): Promise<number[]> {
  return page.evaluate(async (frames) => {
    const pane = document.querySelector('.react-flow__pane');
    const list = document.querySelector('ul[aria-label=Agents]')?.closest('.overflow-y-auto');
    const mouse = (type: string, at: number) =>
      pane?.dispatchEvent(new MouseEvent(type, { bubbles: true, view: window, clientX: 600, clientY: 600 - at }));
    const times = [];
    mouse('mousedown', 0);
    for (let frame = 0; frame <= frames; frame++) {
      times.push(await new Promise<number>(requestAnimationFrame));
      mouse('mousemove', frame * 8);
      list?.scrollBy(0, 24);
    }
    mouse('mouseup', frames * 8);
    return times.slice(1).map((time, index) => time - times[index]);
  }, FRAMES);
}
