import type { Link } from '../scene.ts';
import type { Route } from '../wire.tsx';
import { type Layout, NODE, type Point, pairKey } from './layout.ts';

/** `middle` is where the link's button sits. */
export interface GraphRoute extends Route {
  middle: Point;
}

const BOW_PX = 40;

/** Below a node's top: a report runs under its delegation, and a read over it. */
const portOf = ({ kind, back }: Link) => (kind === 'ref' ? 8 : back ? 44 : 22);

/** Level beside the nodes, and curved in the gaps between the layers. */
function through([start, ...rest]: [Point, ...Point[]]): string {
  let before = start;
  let path = `M${start.x} ${start.y}`;
  for (const point of rest) {
    const middle = (before.x + point.x) / 2;
    path += `C${middle} ${before.y} ${middle} ${point.y} ${point.x} ${point.y}`;
    before = point;
  }
  return path;
}

export function routeLinks(links: Link[], { places, bends }: Layout): GraphRoute[] {
  return links.flatMap((link) => {
    const [from, to] = [places.get(link.from), places.get(link.to)];
    if (!from || !to) return [];
    const port = portOf(link);
    const [y1, y2] = [from.y + port, to.y + port];
    if (Math.abs(from.x - to.x) < NODE.width) {
      const [x1, x2] = [from.x + NODE.width, to.x + NODE.width];
      const bow = Math.max(x1, x2) + BOW_PX;
      const path = `M${x1} ${y1}C${bow} ${y1} ${bow} ${y2} ${x2} ${y2}`;
      return { link, path, tip: { x: x2, y: y2, heading: -1 }, middle: { x: bow - BOW_PX / 4, y: (y1 + y2) / 2 } };
    }
    const heading = Math.sign(to.x - from.x);
    const start = { x: from.x + (heading > 0 ? NODE.width : 0), y: y1 };
    const end = { x: to.x + (heading > 0 ? 0 : NODE.width), y: y2 };
    const crossed =
      bends.get(pairKey(link.from, link.to)) ?? bends.get(pairKey(link.to, link.from))?.toReversed() ?? [];
    const between = crossed.flatMap(({ x, y }) =>
      [-heading, heading].map((side) => ({ x: x + (side * NODE.width) / 2, y: y + (port - NODE.height / 2) / 2 })),
    );
    // The buttons of a delegation and its report would meet, so the first sits further along.
    const t = link.back || link.kind === 'ref' ? 0.5 : 0.75;
    const [before = start, after = end] = between;
    const middle = {
      x: before.x + (after.x - before.x) * (between.length > 0 ? 0.7 : 1.5 * t * (1 - t) + t ** 3),
      y: before.y + (after.y - before.y) * t * t * (3 - 2 * t),
    };
    return { link, path: through([start, ...between, end]), tip: { ...end, heading }, middle };
  });
}
