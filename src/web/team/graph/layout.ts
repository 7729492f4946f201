import { Graph, layout } from '@dagrejs/dagre';
import type { Link } from '../scene.ts';

export interface Point {
  x: number;
  y: number;
}

export interface Layout {
  /** Each node's top left corner. */
  places: Map<string, Point>;
  /** By `pairKey`: where a layering link crosses the layers between its ends. */
  bends: Map<string, Point[]>;
  width: number;
  height: number;
}

/** The nodes, and the pairs that put one in a later layer than another. Nothing else can move a node. */
export interface Skeleton {
  ids: string[];
  pairs: [from: string, to: string][];
}

export const NODE = { width: 208, height: 56 };
const LAYER_GAP = 104;
const NODE_GAP = 24;
const GROUP_GAP = 40;

export const pairKey = (from: string, to: string): string => `${from} ${to}`;

/** Reports and reads are left out, so that they cannot scramble the layers. */
export function skeletonOf(ids: string[], links: Link[]): Skeleton {
  const present = new Set(ids);
  const layering = links.filter(
    ({ kind, back, from, to }) => kind !== 'ref' && !back && present.has(from) && present.has(to),
  );
  return { ids, pairs: layering.map(({ from, to }) => [from, to]) };
}

/** The parts that no pair connects, in the order of their first nodes. */
function groupsOf({ ids, pairs }: Skeleton): Skeleton[] {
  const groups = new Map(ids.map((id) => [id, [id]]));
  for (const [from, to] of pairs) {
    const [own = [], other = []] = [groups.get(from), groups.get(to)];
    if (own === other) continue;
    own.push(...other);
    for (const id of other) groups.set(id, own);
  }
  return [...new Set(groups.values())].map((members) => ({
    ids: members,
    pairs: pairs.filter(([from]) => groups.get(from) === members),
  }));
}

function layGroup({ ids, pairs }: Skeleton): Layout {
  // Most agents are alone, and each run of dagre has a fixed cost.
  if (pairs.length === 0) return { places: new Map(ids.map((id) => [id, { x: 0, y: 0 }])), bends: new Map(), ...NODE };
  const graph = new Graph().setGraph({ rankdir: 'LR', ranksep: LAYER_GAP, nodesep: NODE_GAP });
  // Dagre puts the node that it got last on top.
  for (const id of ids.toReversed()) graph.setNode(id, { ...NODE });
  for (const [from, to] of pairs.toReversed()) graph.setEdge(from, to, {});
  layout(graph);
  const corner = ({ x, y }: Point) => ({ x: x - NODE.width / 2, y: y - NODE.height / 2 });
  // Its points alternate between the gaps and the layers, with the two ends outermost.
  const inLayers = (points: Point[]) => points.slice(1, -1).filter((_, index) => index % 2 === 1);
  return {
    places: new Map(ids.map((id) => [id, corner(graph.node(id))])),
    bends: new Map(pairs.map(([from, to]) => [pairKey(from, to), inLayers(graph.edge(from, to).points)])),
    width: graph.graph().width,
    height: graph.graph().height,
  };
}

/** Each group runs from left to right. Groups fill rows, lone agents last, so that those make no endless column. */
export function layOut(skeleton: Skeleton): Layout {
  const groups = groupsOf(skeleton)
    .sort((a, b) => Math.sign(b.pairs.length) - Math.sign(a.pairs.length))
    .map(layGroup);
  const area = groups.reduce((sum, { width, height }) => sum + (width + GROUP_GAP) * (height + GROUP_GAP), 0);
  const rowWidth = Math.max(Math.sqrt(area * 2), ...groups.map(({ width }) => width));
  const whole: Layout = { places: new Map(), bends: new Map(), width: 0, height: 0 };
  let [left, top] = [0, 0];
  for (const { places, bends, width, height } of groups) {
    if (left + width > rowWidth) [left, top] = [0, whole.height + GROUP_GAP];
    const moved = ({ x, y }: Point) => ({ x: x + left, y: y + top });
    for (const [id, place] of places) whole.places.set(id, moved(place));
    for (const [key, points] of bends) whole.bends.set(key, points.map(moved));
    whole.width = Math.max(whole.width, left + width);
    whole.height = Math.max(whole.height, top + height);
    left += width + GROUP_GAP;
  }
  return whole;
}

/** The nearest node in a direction, where a step aside counts for more than a step ahead. */
export function neighbour({ places }: Layout, id: string, way: Point): string | undefined {
  const here = places.get(id) ?? { x: 0, y: 0 };
  const others = [...places].flatMap(([other, { x, y }]) => {
    const ahead = (x - here.x) * way.x + (y - here.y) * way.y;
    const aside = Math.abs((x - here.x) * way.y + (y - here.y) * way.x);
    return ahead > 0 ? { other, distance: ahead + 2 * aside } : [];
  });
  return others.sort((a, b) => a.distance - b.distance)[0]?.other;
}
