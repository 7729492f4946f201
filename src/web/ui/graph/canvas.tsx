import { Handle, Panel, Position, ReactFlow, type ReactFlowProps, useReactFlow } from '@xyflow/react';
import { Maximize, Minus, Plus } from 'lucide-react';
import { IconButton } from '../button.tsx';
import './graph.css';

const FIT = { maxZoom: 1, padding: 0.08 };

/** Where a node's edges arrive and leave. Every kind of node renders it. */
export function Ports() {
  return (
    <>
      <Handle type="target" position={Position.Left} isConnectable={false} className="invisible" />
      <Handle type="source" position={Position.Right} isConnectable={false} className="invisible" />
    </>
  );
}

function Zoom() {
  const flow = useReactFlow();
  return (
    <Panel position="bottom-left" className="flex rounded-md border bg-surface">
      <IconButton icon={Minus} label="Zoom out" onClick={() => flow.zoomOut()} />
      <IconButton icon={Plus} label="Zoom in" onClick={() => flow.zoomIn()} />
      <IconButton icon={Maximize} label="Show everything" onClick={() => flow.fitView(FIT)} />
    </Panel>
  );
}

/** A themed picture to pan and zoom, which fills its parent. Import it lazily: the library is large. */
export function GraphCanvas({ children, ...props }: ReactFlowProps) {
  return (
    <ReactFlow
      fitView
      fitViewOptions={FIT}
      minZoom={0.1}
      nodesDraggable={false}
      nodesConnectable={false}
      edgesFocusable={false}
      deleteKeyCode={null}
      defaultMarkerColor="var(--color-muted)"
      {...props}
    >
      <Zoom />
      {children}
    </ReactFlow>
  );
}
