import './team.css';
import { memo } from 'react';
import { useStore } from '../data/store.ts';
import { cx } from '../ui/classes.ts';
import { looks } from './looks.ts';
import type { Link } from './scene.ts';
import { flights, soughtCard } from './signals.ts';

/** A link's line, and the point at which it arrives, heading left (-1) or right (1). */
export interface Route {
  link: Link;
  path: string;
  tip: { x: number; y: number; heading: number };
}

interface Props {
  route: Route;
  label: string;
  focus: string | undefined;
  /** It is part of the relay chain that is shown. */
  chained?: boolean;
  onClick?(link: Link): void;
}

export const Wire = memo(function Wire({ route: { link, path, tip }, label, focus, chained, onClick }: Props) {
  const { className, dashes } = looks[link.kind];
  const dimmed = !!focus && link.from !== focus && link.to !== focus;
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: a wider target for the button that the link has elsewhere
    <g
      data-link={label}
      data-chained={chained || undefined}
      fill="none"
      stroke="currentColor"
      opacity={dimmed ? 0.12 : 1}
      className={className}
      onClick={() => onClick?.(link)}
    >
      <title>{label}</title>
      <path
        d={path}
        strokeWidth={chained ? 7 : 10}
        strokeOpacity={chained ? 0.2 : 0}
        className={cx(onClick && 'cursor-pointer [pointer-events:stroke] hover:[stroke-opacity:0.2]')}
      />
      <path d={path} strokeWidth={link.waiting ? 2 : link.back ? 1 : 1.4} strokeDasharray={dashes} />
      <path d={`M${tip.x} ${tip.y}l${-6 * tip.heading} -3.2v6.4z`} fill="currentColor" stroke="none" />
    </g>
  );
});

/** A dot for each relay that has just fired. What a subagent sends its parent runs back along their one link. */
export function Dots({ routes }: { routes: Route[] }) {
  return useStore(flights).map(({ id, from, to }) => {
    const route = routes.find(({ link }) =>
      link.from === from
        ? link.to === to && link.kind !== 'ref'
        : link.kind === 'subchat' && link.from === to && link.to === from,
    );
    return (
      route && (
        <circle
          key={id}
          r={4}
          data-reverse={route.link.from !== from || undefined}
          className={cx('relay-dot fill-current', looks[route.link.kind].className)}
          style={{ offsetPath: `path("${route.path}")` }}
        />
      )
    );
  });
}

/** Lights up a card or node when a relay reaches it, or a badge leads to it. */
export function Flash({ id }: { id: string }) {
  const relayId = useStore(flights, (all) => all.findLast(({ to }) => to === id)?.id);
  const sought = useStore(soughtCard, (card) => card?.id === id);
  return (
    (sought || relayId) && (
      <span
        key={sought ? id : relayId}
        data-flash={sought ? 'sought' : 'relay'}
        className="relay-flash pointer-events-none absolute inset-0 rounded-[inherit]"
      />
    )
  );
}
