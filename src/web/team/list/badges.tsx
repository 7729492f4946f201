import { Crosshair, Hourglass, type LucideIcon, Users } from 'lucide-react';
import { memo } from 'react';
import { useSession } from '../../data/live.ts';
import { openView } from '../../shell/navigation.ts';
import { cx } from '../../ui/classes.ts';
import { Menu, MenuItem } from '../../ui/menu.tsx';
import { useFocus, useScene } from '../hooks.ts';
import { bandColour, looks } from '../looks.ts';
import type { Link, Scene } from '../scene.ts';
import { seekCard, toggleFocus } from '../signals.ts';
import { Flash } from '../wire.tsx';

const NAMED = 2;
const badgeClass = 'flex h-5 shrink-0 items-center gap-1 rounded bg-hover/70 px-1.5 text-xs';
const nameClass = 'max-w-28 truncate leading-5 hover:underline';

function goTo({ onBoard, linksOf }: Scene, id: string): void {
  if (onBoard.has(id)) seekCard(id);
  else openView({ name: linksOf.get(id)?.every(({ kind, to }) => kind === 'task' && to === id) ? 'task' : 'chat', id });
}

interface BadgeProps {
  label: string;
  icon: LucideIcon;
  className: string;
  targets: string[];
  /** It gives a number even where there is room for names. */
  counted: boolean;
}

function Badge({ label, icon: Icon, className, targets, counted }: BadgeProps) {
  const scene = useScene();
  const [only, ...others] = targets;
  if (!only) return null;
  const named = !counted && targets.length <= NAMED + 1;
  const names = targets.map((id) => scene.names.get(id)).join(', ');
  const icon = <Icon size={12} aria-hidden className={className} />;
  const count = (
    <button
      type="button"
      title={`${label}: ${names}`}
      aria-label={`${label}: ${targets.length}`}
      className={cx(badgeClass, 'min-w-6 hover:bg-line', named && '@5xl:hidden')}
      onClick={others.length > 0 ? undefined : () => goTo(scene, only)}
    >
      {icon}
      <span className="@max-3xl:hidden text-muted">{label}:</span>
      {targets.length}
    </button>
  );
  return (
    <>
      {named && (
        // biome-ignore lint/a11y/useSemanticElements: not a form's fields
        <span role="group" aria-label={label} className={cx(badgeClass, '@max-5xl:hidden')}>
          {icon}
          <span className="text-muted">{label}: </span>
          {targets.map((id, index) => (
            <span key={id} className="flex items-baseline">
              <button type="button" className={nameClass} onClick={() => goTo(scene, id)}>
                {scene.names.get(id)}
              </button>
              {index < others.length && ', '}
            </span>
          ))}
        </span>
      )}
      {others.length === 0 ? (
        count
      ) : (
        <Menu trigger={count}>
          {targets.map((id) => (
            <MenuItem key={id} icon={Icon} onClick={() => goTo(scene, id)}>
              <span className="truncate">{scene.names.get(id)}</span>
            </MenuItem>
          ))}
        </Menu>
      )}
    </>
  );
}

/** A card's links in words. Each leads to its other end. */
export const Badges = memo(function Badges({ id, compact }: { id: string; compact: boolean }) {
  const links = useScene(({ linksOf }) => linksOf.get(id));
  const focused = useFocus() === id;
  if (!links) return null;
  const out = (kind: Link['kind']) => links.flatMap((link) => (link.kind === kind && link.from === id ? link.to : []));
  const waiters = links.flatMap(({ from, to, waiting }) => (waiting && to === id ? from : []));
  return (
    <span className="relative flex shrink-0 items-center gap-1">
      <Badge label="awaited by" icon={Hourglass} className="text-muted" targets={waiters} counted={compact} />
      <Badge {...looks.pipe} label="pipe" targets={out('pipe')} counted={compact} />
      <Badge {...looks.ref} label="refs" targets={out('ref')} counted={compact} />
      <Badge {...looks.subchat} label="subs" targets={out('subchat')} counted />
      <Badge {...looks.task} label="tasks" targets={out('task')} counted />
      <button
        type="button"
        aria-label="Focus on its links"
        title="Focus on its links"
        aria-pressed={focused}
        className="flex @max-xl:hidden h-5 w-6 items-center justify-center rounded text-muted hover:bg-hover aria-pressed:bg-accent-soft aria-pressed:text-accent"
        onClick={() => toggleFocus(id)}
      >
        <Crosshair size={13} aria-hidden />
      </button>
    </span>
  );
});

/** A card's or node's band, and its flash. */
export const Marks = memo(function Marks({ id }: { id: string }) {
  const band = useScene(({ bands }) => bands.get(id));
  return (
    <>
      {band && (
        <span
          role="img"
          aria-label={band.label}
          title={band.label}
          className={cx(
            'absolute inset-y-0 left-0.5 w-[3px] bg-current in-[.react-flow]:inset-y-1.5 in-[.react-flow]:rounded-full',
            bandColour(band),
            band.derived && 'opacity-40',
          )}
        />
      )}
      <Flash id={id} />
    </>
  );
});

/** A session's place in its team, or below its parent. */
export function Role({ id }: { id: string }) {
  const { teamId, parentId, owns } = useSession(id) ?? {};
  const above = useScene(({ names }) => names.get(parentId ?? teamId ?? ''));
  const band = useScene(({ bands }) => bands.get(id));
  if (!above) return null;
  const Icon = parentId ? looks.subchat.icon : Users;
  const role = parentId ? `subagent of ${above}` : teamId === id ? 'team lead' : `team of ${above}`;
  return (
    <span title={owns ? `Owns ${owns}` : undefined} className="flex min-w-0 max-w-80 items-center gap-1">
      <Icon size={12} aria-hidden className={band && bandColour(band)} />
      <span className="truncate">{owns ? `${role} · owns ${owns}` : role}</span>
    </span>
  );
}
