import { Graph, layout } from '@dagrejs/dagre';
import type { Dimensions, XYPosition } from '@xyflow/react';

/** The top left corner of each box, in ranks from left to right. */
export function layOut(
  ids: string[],
  links: { source: string; target: string }[],
  size: Dimensions,
): Map<string, XYPosition> {
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: 20, ranksep: 64 }).setDefaultEdgeLabel(() => ({}));
  for (const id of ids) graph.setNode(id, { ...size });
  for (const { source, target } of links) graph.setEdge(source, target);
  layout(graph);
  return new Map(
    ids.map((id) => [id, { x: graph.node(id).x - size.width / 2, y: graph.node(id).y - size.height / 2 }]),
  );
}
