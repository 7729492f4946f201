import { keepPreviousData } from '@tanstack/react-query';
import { type Node, ReactFlowProvider } from '@xyflow/react';
import { type FocusEvent, type KeyboardEvent, memo, useCallback, useEffect, useMemo, useRef, useState } from 'react';
import { useOperation } from '../../data/api.ts';
import { useStore } from '../../data/store.ts';
import { GraphCanvas } from '../../ui/graph/canvas.tsx';
import { openLink } from '../dialogs.tsx';
import { useScene } from '../hooks.ts';
import type { Link } from '../scene.ts';
import { tracedRelay } from '../signals.ts';
import { MIN_ZOOM, useCamera } from './camera.ts';
import { layOut, NODE, neighbour, type Point, skeletonOf } from './layout.ts';
import { Legend } from './legend.tsx';
import { Links } from './links.tsx';
import { cursor, nodeTypes } from './nodes.tsx';
import { routeLinks } from './routes.ts';

const WAYS: Record<string, Point> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};
const ZOOMS: Record<string, number> = { '+': 1, '=': 1, '-': -1 };

/** A picture to look at: React Flow's own keys and editing are off. */
const viewOnly = {
  fitView: false,
  nodesFocusable: false,
  elementsSelectable: false,
  disableKeyboardA11y: true,
  selectionKeyCode: null,
  multiSelectionKeyCode: null,
  panActivationKeyCode: null,
};

function usePicture() {
  const { links, onBoard } = useScene();
  const tasks = links.flatMap(({ kind, from, to }) => (kind === 'task' && onBoard.has(from) ? to : []));
  // As text, so that the layout is made again only when the skeleton differs.
  const skeleton = JSON.stringify(skeletonOf([...onBoard, ...tasks], links));
  const agents = onBoard.size;
  const { layout, nodes } = useMemo(() => {
    const parsed = JSON.parse(skeleton);
    const laid = layOut(parsed);
    const toNode = (id: string, index: number): Node => {
      const position = laid.places.get(id) as Point;
      return { id, type: index < agents ? 'agent' : 'task', position, data: {}, ...NODE };
    };
    return { layout: laid, nodes: (parsed.ids as string[]).map(toNode) };
  }, [skeleton, agents]);
  return { layout, nodes, routes: useMemo(() => routeLinks(links, layout), [links, layout]) };
}

/** The chain of the relay that fired last, or of the link that the user has pointed at since. */
function useChain() {
  const stored = useScene(({ links }) => links.findLast(({ relayId }) => relayId)?.relayId);
  const id = useStore(tracedRelay) ?? stored ?? '';
  const options = { enabled: !!id, staleTime: Infinity, placeholderData: keepPreviousData };
  return useOperation('relay.chain', { id }, options).data;
}

const pointAt = ({ relayId }: Link) => relayId && tracedRelay.set(relayId);

function open(link: Link) {
  pointAt(link);
  openLink(link);
}

function Picture() {
  const frame = useRef<HTMLDivElement>(null);
  const { layout, nodes, routes } = usePicture();
  const chain = useChain();
  const [ready, setReady] = useState(false);
  const camera = useCamera(frame, layout, ready);
  useEffect(() => {
    if (!layout.places.has(cursor.get() ?? '')) cursor.set(nodes[0]?.id);
  }, [layout, nodes]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [way, zoom] = [WAYS[event.key], ZOOMS[event.key]];
    if (way) {
      const next = neighbour(layout, cursor.get() ?? '', way);
      frame.current?.querySelector<HTMLElement>(`[data-node="${next}"]`)?.focus({ preventScroll: true });
    } else if (zoom) camera.zoom(zoom);
    else if (event.key === '0') camera.fitAll();
    else return;
    event.preventDefault();
  }

  function onFocus({ target }: FocusEvent<HTMLElement>) {
    if (target.dataset.node) cursor.set(target.dataset.node);
    if (target.matches('.react-flow__viewport :focus-visible')) camera.reveal(target);
  }

  return (
    <section aria-label="Graph" className="flex min-h-0 flex-1 flex-col">
      <Legend chain={chain} />
      {/* biome-ignore lint/a11y/noStaticElementInteractions: shortcuts for the buttons inside it */}
      <div
        ref={frame}
        data-roving
        className="relative min-h-0 flex-1"
        onKeyDown={onKeyDown}
        onFocus={onFocus}
        onClick={camera.release}
      >
        <GraphCanvas
          {...viewOnly}
          aria-label="Agents and their links. The arrow keys move between agents."
          nodes={nodes}
          nodeTypes={nodeTypes}
          minZoom={MIN_ZOOM}
          onInit={useCallback(() => setReady(true), [])}
          onMove={(event) => event && camera.release()}
        >
          <Links routes={routes} chain={chain} onOpen={open} onPoint={pointAt} />
        </GraphCanvas>
      </div>
    </section>
  );
}

export default memo(function TeamGraph() {
  return (
    <ReactFlowProvider>
      <Picture />
    </ReactFlowProvider>
  );
});
