import { ArrowDownWideNarrow, NotebookPen, Paperclip, Plus, Rows4, Split, TriangleAlert } from 'lucide-react';
import { memo, type ReactNode, useEffect, useState } from 'react';
import { formatSpend, type Session, type Spend } from '../../contract/index.ts';
import { act } from '../data/api.ts';
import { useBoard } from '../data/live.ts';
import { useStore } from '../data/store.ts';
import { newAgentOpen, openView } from '../shell/navigation.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { cx } from '../ui/classes.ts';
import { Segmented } from '../ui/segmented.tsx';
import { boardShape, compactCards, orderByActivity } from './state.ts';
import { isWorking } from './status.ts';

const NOTHING: Spend = { costUsd: 0, tokens: 0, unpricedTokens: 0 };
const wideOnly = '@max-5xl:sr-only';

const shapes = [
  { value: 'list', name: 'List' },
  { value: 'graph', name: 'Graph' },
] as const;

const useCount = (test: (session: Session) => boolean) => useBoard(({ sessions }) => sessions.filter(test).length);

function useHasPassed(instant: number): boolean {
  const [passed, setPassed] = useState<number>();
  useEffect(() => {
    const timer = setTimeout(() => setPassed(instant), instant - Date.now());
    return () => clearTimeout(timer);
  }, [instant]);
  return passed === instant || Date.now() >= instant;
}

function Count({ value, warn, children }: { value: number; warn?: boolean; children: ReactNode }) {
  return (
    <p className={cx('whitespace-nowrap', warn ? 'text-warn' : 'text-muted')}>
      <span className={cx('font-medium', !warn && 'text-ink')}>{value}</span> {children}
    </p>
  );
}

/** Cut short where it must be: a second line would move every card. */
function Cost({ label, spend }: { label: string; spend: Spend }) {
  const text = formatSpend(spend);
  return (
    <p title={text} className="truncate text-muted">
      {label} <span className="font-medium text-ink">{text}</span>
    </p>
  );
}

/** Work and cost count stowed sessions too: they still run, ask and spend. */
function Figures() {
  const agents = useCount((session) => session.onBoard);
  const working = useCount(isWorking);
  const awaiting = useCount(({ state }) => state === 'awaiting_approval');
  const failed = useCount(({ state, onBoard }) => onBoard && state === 'error');
  const many = working >= useBoard(({ settings }) => settings.streamWarning);
  const { all, today, todayEndsAt } = useBoard(({ totals }) => totals);
  const dayIsOver = useHasPassed(todayEndsAt);
  return (
    <div className="flex min-w-0 flex-1 @max-3xl:basis-full gap-x-4 @max-xl:flex-col">
      <div className="flex gap-x-4 @max-xl:gap-x-3">
        <Count value={agents}>{agents === 1 ? 'agent' : 'agents'}</Count>
        <Count value={working} warn={many}>
          streaming
          {many && (
            <span role="status" title="Many turns at once spend quickly and can hit rate limits.">
              <TriangleAlert size={13} aria-hidden className="mb-0.5 ml-1.5 inline" />
              <span className={wideOnly}> many at once</span>
            </span>
          )}
        </Count>
        <Count value={awaiting} warn={awaiting > 0}>
          awaiting approval
        </Count>
      </div>
      <div className="flex min-w-0 gap-x-4 @max-xl:gap-x-3">
        {failed > 0 && (
          <p className="whitespace-nowrap text-danger">
            <span className="font-medium">{failed}</span> failed
          </p>
        )}
        <Cost label="total" spend={all} />
        <Cost label="today" spend={dayIsOver ? NOTHING : today} />
      </div>
    </div>
  );
}

export const Rail = memo(function Rail({ onAttach }: { onAttach(): void }) {
  const shape = useStore(boardShape);
  const compact = useStore(compactCards);
  const parallel = useBoard(({ settings }) => settings.parallel);
  const stowed = useCount((session) => !session.onBoard && session.kind !== 'worker');
  const byHand = useCount((session) => session.onBoard && session.boardRank !== null) > 0;
  return (
    <section
      aria-label="Status rail"
      className="flex shrink-0 flex-wrap items-center gap-x-4 gap-y-2 border-b px-4 py-2"
    >
      <Figures />
      <div className="flex @max-3xl:w-full flex-wrap items-center @xl:gap-1">
        {byHand && (
          <Button
            variant="quiet"
            icon={ArrowDownWideNarrow}
            title="You set this order by hand. Return to order by activity."
            onClick={orderByActivity}
          >
            <span className={wideOnly}>Order by activity</span>
          </Button>
        )}
        <Segmented label="Show agents as" value={shape} options={shapes} onChange={boardShape.set} />
        <Button
          variant="quiet"
          disabled={shape === 'graph'}
          icon={Rows4}
          title="One line for each agent"
          aria-pressed={compact}
          onClick={() => compactCards.set(!compact)}
        >
          <span className={wideOnly}>Compact</span>
        </Button>
        <Button
          variant="quiet"
          icon={Split}
          title={parallel ? 'On: agents in one folder work at the same time' : 'Off: one turn at a time in each folder'}
          aria-pressed={parallel}
          onClick={() => act('settings.update', { parallel: !parallel })}
        >
          <span className="@max-xl:sr-only">Parallel</span>
        </Button>
        <IconButton icon={NotebookPen} label="Shared notes" onClick={() => openView({ name: 'notes' })} />
        <Button variant="quiet" icon={Paperclip} title="Put a stowed session on the board" onClick={onAttach}>
          <span className="@max-xl:sr-only">Attach</span>
          {stowed > 0 && <span className="font-normal">{stowed}</span>}
        </Button>
        <Button icon={Plus} aria-label="New agent" className="@3xl:ml-1 ml-auto" onClick={() => newAgentOpen.set(true)}>
          <span className="@max-md:hidden">Agent</span>
        </Button>
      </div>
    </section>
  );
});
