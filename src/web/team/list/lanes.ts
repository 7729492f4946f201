import type { Link } from '../scene.ts';
import type { Route } from '../wire.tsx';

export interface Row {
  index: number;
  top: number;
}

/** A route with the first and the last row that it passes. */
export interface Lane extends Route {
  first: number;
  last: number;
  /** 0 is next to the cards. */
  lane: number;
}

/** Pixels below a full card's top at which each kind leaves and arrives, so that no two kinds meet. */
const PORTS = { pipe: [18, 30], ref: [41, 41], subchat: [52, 52], task: [60, 73] } as const;
const COMPACT_SCALE = 0.45;
const NEAREST_PX = 13;
const MARGIN_PX = 4;
const MAX_PITCH_PX = 9;

/** A fan-out shares one lane, as do the reports that come back to it. */
const bundleOf = ({ kind, back, from, to }: Link) => `${kind} ${back} ${back ? to : from}`;

/** The shortest bundles go nearest to the cards; two share a lane only if they share no row. */
function assignLanes(spans: { link: Link; first: number; last: number }[]): Map<string, number> {
  const bundles = new Map<string, [first: number, last: number]>();
  for (const { link, first, last } of spans) {
    const [top, bottom] = bundles.get(bundleOf(link)) ?? [first, last];
    if (link.kind !== 'task') bundles.set(bundleOf(link), [Math.min(top, first), Math.max(bottom, last)]);
  }
  const taken: [number, number][][] = [];
  const lanes = new Map<string, number>();
  for (const [key, [first, last]] of [...bundles].sort(([, a], [, b]) => a[1] - a[0] - (b[1] - b[0]))) {
    const free = taken.findIndex((others) => others.every(([top, bottom]) => bottom < first || top > last));
    const lane = free < 0 ? taken.push([]) - 1 : free;
    taken[lane]?.push([first, last]);
    lanes.set(key, lane);
  }
  return lanes;
}

/** Routes the links between the given rows through a gutter of this width. A task's link is a hook on its own card. */
export function routeLanes(links: Link[], rows: Map<string, Row>, width: number, compact: boolean): Lane[] {
  const spans = links.flatMap((link) => {
    const [from, to] = [rows.get(link.from), rows.get(link.kind === 'task' ? link.from : link.to)];
    if (!from || !to) return [];
    return { link, from, to, first: Math.min(from.index, to.index), last: Math.max(from.index, to.index) };
  });
  const lanes = assignLanes(spans);
  const pitch = Math.min(MAX_PITCH_PX, (width - NEAREST_PX - MARGIN_PX) / Math.max(1, ...lanes.values()));
  const scale = compact ? COMPACT_SCALE : 1;
  return spans.map(({ link, from, to, first, last }) => {
    const lane = lanes.get(bundleOf(link)) ?? 0;
    const x = link.kind === 'task' ? width - 10 : width - NEAREST_PX - lane * pitch;
    const [start, end] = [from.top + PORTS[link.kind][0] * scale, to.top + PORTS[link.kind][1] * scale];
    const radius = Math.min(14, Math.abs(end - start) / 2, width - x - 5);
    const bend = Math.sign(end - start) * radius;
    const path = `M${width} ${start}H${x + radius}Q${x} ${start} ${x} ${start + bend}V${end - bend}Q${x} ${end} ${x + radius} ${end}H${width - 2}`;
    return { link, path, tip: { x: width, y: end, heading: 1 }, first, last, lane };
  });
}
