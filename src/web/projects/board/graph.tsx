import { type Edge, MarkerType, type Node, type NodeProps } from '@xyflow/react';
import { Ban, Workflow } from 'lucide-react';
import { useMemo } from 'react';
import { type Card, cardName, columnNames } from '../../../contract/index.ts';
import { Notice } from '../../changes/parts.tsx';
import { openView } from '../../shell/navigation.ts';
import { Empty } from '../../ui/empty.tsx';
import { GraphCanvas, Ports } from '../../ui/graph/canvas.tsx';
import { layOut } from '../../ui/graph/layout.ts';
import type { Cards } from '../live.ts';
import { ColumnMark } from '../marks.tsx';
import { inStartOrder, isOpen, matcher } from '../order.ts';

const SIZE = { width: 208, height: 52 };
/** Laying out takes far more than linear time, and a larger picture could not be read. */
const LINKS = 200;
const READABLE = { minZoom: 0.6, maxZoom: 1 };

interface Link {
  source: string;
  target: string;
}

function CardNode({ data: { card } }: NodeProps<Node<{ card: Card }>>) {
  const blocked = isOpen(card) && card.blocked !== null;
  return (
    <div
      title={cardName(card)}
      className="flex size-full cursor-pointer flex-col justify-center rounded-lg border border-line-strong bg-surface px-2.5 outline-accent in-[.react-flow\_\_node:focus-visible]:outline-2 hover:bg-hover"
    >
      <span className="truncate font-medium">{card.title}</span>
      <span className="flex items-center gap-1.5 text-muted text-xs">
        #{card.number} <ColumnMark column={card.column} named /> {columnNames[card.column]}
        {blocked && <Ban size={12} role="img" aria-label="Blocked" className="ml-auto text-danger" />}
      </span>
      <Ports />
    </div>
  );
}
const nodeTypes = { card: CardNode };

/** The dependencies that touch a matching card, those of the cards that start soonest first. */
function linksOf(cards: Cards, filter: string): Link[] {
  const matches = matcher(filter);
  return inStartOrder(cards).flatMap((card) =>
    card.dependsOn.flatMap((source) => {
      const needed = cards.get(source);
      return needed && (matches(card) || matches(needed)) ? { source, target: card.id } : [];
    }),
  );
}

export default function DependencyGraph({ cards, filter }: { cards: Cards; filter: string }) {
  const all = useMemo(() => linksOf(cards, filter), [cards, filter]);
  const age = (id: string) => cards.get(id)?.number ?? 0;
  // As text, so that the picture is laid out again only when its shape changes.
  const shape = JSON.stringify(
    all.slice(0, LINKS).sort((a, b) => age(a.target) - age(b.target) || age(a.source) - age(b.source)),
  );
  const { links, places } = useMemo(() => {
    const drawn: Link[] = JSON.parse(shape);
    return {
      links: drawn,
      places: layOut([...new Set(drawn.flatMap(({ source, target }) => [source, target]))], drawn, SIZE),
    };
  }, [shape]);

  const nodes = [...places].map(([id, position]): Node => {
    const card = cards.get(id) as Card;
    const ariaLabel = `${cardName(card)}, ${columnNames[card.column]}`;
    return { id, type: 'card', position, ...SIZE, measured: SIZE, data: { card }, ariaLabel };
  });
  const edges = links.map(({ source, target }): Edge => {
    const column = cards.get(source)?.column;
    const color = `var(--color-${column === 'done' ? 'ok' : column === 'wont_do' ? 'danger' : 'muted'})`;
    return {
      id: `${source}-${target}`,
      source,
      target,
      ariaLabel: `#${age(target)} depends on #${age(source)}`,
      style: { stroke: color, strokeDasharray: column === 'done' ? undefined : '5 4' },
      markerEnd: { type: MarkerType.ArrowClosed, color },
    };
  });

  if (links.length === 0) {
    return (
      <Empty icon={Workflow} title={filter ? 'No matching card has a dependency' : 'No card depends on another'}>
        Open a card and find, under Depends On, the cards that must be done before it.
      </Empty>
    );
  }
  return (
    <>
      <Notice>
        Arrows lead from a card to those that depend on it, and are dashed until it is Done.
        {all.length > LINKS &&
          ` These are the next ${LINKS} of ${all.length.toLocaleString('en')} dependencies; filter to see others.`}
      </Notice>
      <div className="min-h-0 flex-1">
        <GraphCanvas
          key={filter}
          aria-label="Dependency graph"
          fitViewOptions={READABLE}
          nodes={nodes}
          edges={edges}
          nodeTypes={nodeTypes}
          onNodeClick={(_, { id }) => openView({ name: 'card', id })}
          onKeyDown={({ key, target }) => {
            const id = (target as HTMLElement).dataset.id;
            if (key === 'Enter' && id) openView({ name: 'card', id });
          }}
        />
      </div>
    </>
  );
}
