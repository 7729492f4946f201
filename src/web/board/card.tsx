import { Mail, Play } from 'lucide-react';
import { memo, useRef } from 'react';
import { flushSync } from 'react-dom';
import type { Session } from '../../contract/index.ts';
import { Hat } from '../automation/hat.tsx';
import { LatestChip } from '../changes/chip.tsx';
import { act, useFolder } from '../data/api.ts';
import { whileConnected } from '../shell/view-link.tsx';
import { costOf } from '../team/cost.ts';
import { useIsDimmed, useScene } from '../team/hooks.ts';
import { Badges, Marks, Role } from '../team/list/index.ts';
import { cx } from '../ui/classes.ts';
import { onDemand } from '../ui/on-demand.tsx';
import { StateDot } from '../ui/state-dot.tsx';
import { ConnectionChips } from '../workbench/connections/chips.tsx';
import { Activity, Step } from './activity.tsx';
import { Controls } from './controls.tsx';
import type { Move } from './order.ts';
import { toggleExpanded } from './state.ts';
import { canContinue } from './status.ts';

const Expanded = onDemand(() => import('./expanded.tsx'));

const prepare = () => whileConnected(Expanded.preload);

/** In pixels, with the border. No text changes them, so nothing moves while agents write. */
export const cardHeight = (compact: boolean, expanded: boolean): number => (compact ? 37 : 81) + (expanded ? 320 : 0);

const noteClass = 'shrink-0 whitespace-nowrap text-muted text-xs';

function Setup({ session }: { session: Session }) {
  const { providerId, mode, approval } = session;
  const model = session.model ?? session.reportedModel;
  const folder = useFolder(session.folderId);
  return (
    <>
      <span className="max-w-52 truncate">{model ? `${providerId}/${model}` : providerId}</span>
      <span className="max-w-40 shrink-0 truncate">{folder?.name}</span>
      <span className="shrink-0 rounded border px-1.5 leading-4.5">
        {mode} · {approval}
      </span>
      {(session.teamId || session.parentId) && <Role id={session.id} />}
    </>
  );
}

function Progress({ session }: { session: Session }) {
  const { id, turn, waitingMessages, mailboxPaused } = session;
  return (
    <>
      {waitingMessages > 0 && (
        <span className={cx(noteClass, 'flex items-center gap-1')}>
          <Mail size={12} aria-hidden />
          {waitingMessages} <span className="@max-xl:sr-only">{mailboxPaused ? 'paused' : 'waiting'}</span>
        </span>
      )}
      {turn?.stepLimit && (
        <span className={noteClass}>
          step {Math.min(turn.step, turn.stepLimit)}/{turn.stepLimit}
        </span>
      )}
      {canContinue(session) && (
        <button
          type="button"
          onClick={({ detail }) => detail < 2 && act('session.continue', { id })}
          className="relative -mr-1.5 flex h-6 shrink-0 items-center gap-1 rounded-md px-1.5 font-medium text-accent hover:bg-accent-soft"
        >
          <Play size={12} aria-hidden />
          Continue
        </button>
      )}
    </>
  );
}

interface Props {
  session: Session;
  compact: boolean;
  expanded: boolean;
  inView: boolean;
  onMove: Move;
}

export const AgentCard = memo(function AgentCard({ session, compact, expanded, inView, onMove }: Props) {
  const { id, title, state, unseen, recent } = session;
  const toggle = useRef<HTMLButtonElement>(null);
  const spend = costOf(session);
  const cost = spend.any && (
    <span title={spend.detail} className={cx(noteClass, spend.shared && 'relative')}>
      {spend.text}
      {spend.shared && <span className={compact ? 'sr-only' : '@max-xl:sr-only'}> with subagents</span>}
    </span>
  );
  const linked = useScene(({ linksOf }) => linksOf.has(id));
  const banded = useScene(({ bands }) => bands.has(id));
  const badges = linked && <Badges id={id} compact={compact} />;

  return (
    <article
      aria-label={title}
      onPointerEnter={prepare}
      onFocus={prepare}
      style={{ height: cardHeight(compact, expanded) }}
      className={cx(
        'flex flex-col border-b border-l-2 bg-surface contain-strict',
        useIsDimmed(id) && 'opacity-40 focus-within:opacity-100 hover:opacity-100',
        state === 'awaiting_approval'
          ? 'border-l-warn'
          : state === 'error'
            ? 'border-l-danger'
            : 'border-l-transparent',
      )}
    >
      <div draggable className={cx('relative shrink-0 pr-4 pl-3.5 hover:bg-sunken', compact ? 'py-1' : 'pt-1 pb-2')}>
        <div className="flex h-7 items-center gap-2">
          <StateDot state={state} />
          <div className={cx('flex min-w-0 items-center gap-2', compact && '@xl:w-48 shrink-0 @max-xl:max-w-28')}>
            <h3 className="flex min-w-0">
              <button
                ref={toggle}
                type="button"
                data-toggle
                data-entry
                aria-expanded={expanded}
                onClick={({ currentTarget }) => {
                  flushSync(() => toggleExpanded(id));
                  if (!expanded) currentTarget.closest('article')?.scrollIntoView({ block: 'nearest' });
                }}
                className="truncate font-medium outline-none after:absolute after:inset-0 after:-outline-offset-2 after:outline-accent focus-visible:after:outline-2"
              >
                {title}
              </button>
            </h3>
            <Hat hat={session.hat} />
            {unseen && (
              <span className="shrink-0 rounded bg-accent-soft px-1.5 font-medium text-accent text-xs leading-4.5">
                New<span className="sr-only">: a turn has ended since you last looked</span>
              </span>
            )}
          </div>
          {compact ? (
            <div className="flex min-w-0 flex-1 items-center gap-3 overflow-x-clip">
              <Activity session={session} alone />
              <span className="@xl:contents hidden">{badges}</span>
              <Progress session={session} />
              <ConnectionChips session={session} terse />
              <LatestChip sessionId={id} className="@max-xl:hidden" />
              <span className="@xl:flex hidden min-w-10 justify-end">{cost}</span>
            </div>
          ) : (
            <div className="ml-1 flex h-5 min-w-0 flex-1 @xl:shrink-0 @xl:basis-72 flex-wrap items-center gap-x-3 overflow-hidden text-muted text-xs leading-5">
              <Setup session={session} />
            </div>
          )}
          <Controls session={session} onMove={onMove} />
        </div>
        {!compact && (
          <div className="pl-5.5 *:flex *:h-5 *:items-center *:gap-3">
            <div>
              <span className={cx('min-w-0 flex-1 truncate', !recent && 'text-muted')}>
                {recent ? (
                  <Step text={recent} />
                ) : session.turn || session.lastTurn ? (
                  'No reply yet'
                ) : (
                  'No activity yet'
                )}
              </span>
              <ConnectionChips session={session} />
              <LatestChip sessionId={id} />
              {cost}
            </div>
            <div>
              <Activity session={session} />
              {badges}
              <Progress session={session} />
            </div>
          </div>
        )}
      </div>
      {expanded && (
        <div className="flex min-h-0 flex-1 flex-col gap-2 pr-4 pb-3 @xl:pl-9 pl-3.5">
          <div className={cx('flex shrink-0 items-center gap-3 text-muted text-xs', !compact && '@xl:hidden')}>
            <Setup session={session} />
          </div>

          <Expanded session={session} inView={inView} onAnswer={() => toggle.current?.focus({ preventScroll: true })} />
        </div>
      )}
      {(linked || banded) && <Marks id={id} />}
    </article>
  );
});
