import { ViewportPortal } from '@xyflow/react';
import { Undo2 } from 'lucide-react';
import { memo } from 'react';
import { edgeKey } from '../../../contract/index.ts';
import { useStore } from '../../data/store.ts';
import { cx } from '../../ui/classes.ts';
import { useFocus, useScene } from '../hooks.ts';
import { describeLink, looks } from '../looks.ts';
import type { Link } from '../scene.ts';
import type { Flight } from '../signals.ts';
import { Dots, Wire } from '../wire.tsx';
import { pairKey } from './layout.ts';
import { cursor } from './nodes.tsx';
import type { GraphRoute } from './routes.ts';

interface ButtonProps {
  route: GraphRoute;
  label: string;
  focus: string | undefined;
  onOpen(link: Link): void;
  /** The pointer or the keyboard has come to it. */
  onPoint(link: Link): void;
}

const LinkButton = memo(function LinkButton({ route: { link, middle }, label, focus, onOpen, onPoint }: ButtonProps) {
  const touches = (id: string | undefined) => id === link.from || id === link.to;
  const tabIndex = useStore(cursor, (id) => (touches(id) ? 0 : -1));
  const { icon, className } = looks[link.kind];
  const Icon = link.back ? Undo2 : icon;
  if (link.kind === 'task' || (focus && !touches(focus))) return null;
  return (
    <button
      type="button"
      tabIndex={tabIndex}
      aria-label={`${label}: ${link.count}`}
      title={label}
      style={{ left: middle.x - 16, top: middle.y - 9 }}
      className={cx(
        'pointer-events-auto absolute flex h-4.5 min-w-8 items-center justify-center gap-0.5 rounded-full border bg-raised px-1 font-medium text-[11px] hover:border-current',
        className,
      )}
      onClick={() => onOpen(link)}
      onFocus={() => onPoint(link)}
      onPointerEnter={() => onPoint(link)}
    >
      <Icon size={11} aria-hidden />
      {link.count}
    </button>
  );
});

type Props = Pick<ButtonProps, 'onOpen' | 'onPoint'> & { routes: GraphRoute[]; chain: Flight[] | undefined };

/** All links are one picture under the nodes, with the wires and dots that the list has. */
export const Links = memo(function Links({ routes, chain = [], onOpen, onPoint }: Props) {
  const names = useScene((scene) => scene.names);
  const focus = useFocus();
  const hops = new Set(chain.map(({ from, to }) => pairKey(from, to)));
  const isChained = ({ kind, from, to }: Link) =>
    kind !== 'ref' && (hops.has(pairKey(from, to)) || (kind === 'subchat' && hops.has(pairKey(to, from))));
  return (
    <ViewportPortal>
      <svg aria-hidden="true" className="absolute -z-1 overflow-visible">
        {routes.map((route) => (
          <Wire
            key={edgeKey(route.link)}
            route={route}
            label={describeLink(route.link, names)}
            focus={focus}
            chained={isChained(route.link)}
            onClick={onOpen}
          />
        ))}
        <Dots routes={routes} />
      </svg>
      {routes.map((route) => (
        <LinkButton
          key={edgeKey(route.link)}
          label={describeLink(route.link, names)}
          {...{ route, focus, onOpen, onPoint }}
        />
      ))}
    </ViewportPortal>
  );
});
