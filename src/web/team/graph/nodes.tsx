import { Crosshair, Hourglass } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import type { Session } from '../../../contract/index.ts';
import { useBoard, useSession } from '../../data/live.ts';
import { createStore, useStore } from '../../data/store.ts';
import { openView } from '../../shell/navigation.ts';
import { cx } from '../../ui/classes.ts';
import { StateDot } from '../../ui/state-dot.tsx';
import { costOf } from '../cost.ts';
import { useFocus, useIsDimmed, useScene } from '../hooks.ts';
import { Marks } from '../list/badges.tsx';
import { awaitedBy } from '../scene.ts';
import { toggleFocus } from '../signals.ts';
import { useStanding } from '../standing.ts';
import { describeTask, ProgressMark, progressOf } from '../task-state.tsx';
import { NODE } from './layout.ts';

/** The one node that Tab stops at, with its links. The arrow keys move it. */
export const cursor = createStore<string | undefined>(undefined);

const borders: Partial<Record<Session['state'], string>> = { awaiting_approval: 'border-warn', error: 'border-danger' };

interface FrameProps {
  id: string;
  view: 'chat' | 'task';
  mark: ReactNode;
  title: string;
  status: string;
  aside?: string;
  border?: string;
}

function Frame({ id, view, mark, title, status, aside, border = 'border-line-strong' }: FrameProps) {
  const tabIndex = useStore(cursor, (current) => (current === id ? 0 : -1));
  const focused = useFocus() === id;
  const linked = useScene(({ linksOf }) => view === 'chat' && linksOf.has(id));
  return (
    <div
      style={NODE}
      className={cx(
        'group pointer-events-auto relative rounded-lg border bg-raised contain-strict',
        border,
        useIsDimmed(id) && 'opacity-35 focus-within:opacity-100',
      )}
    >
      <button
        type="button"
        data-node={id}
        data-entry={tabIndex === 0 || undefined}
        tabIndex={tabIndex}
        aria-label={`${title}: ${status}`}
        title={`${title}: ${status}`}
        className="grid size-full grid-cols-[auto_minmax(0,1fr)] content-center items-center gap-x-2 rounded-[inherit] px-3 text-left -outline-offset-2 hover:bg-hover"
        onClick={({ altKey }) => openView({ name: view, id }, altKey ? 'right' : undefined)}
      >
        {mark}
        <span className={cx('truncate pr-4 font-medium', view === 'task' && 'font-mono text-xs leading-5')}>
          {title}
        </span>
        <span className="col-start-2 flex justify-between gap-2 text-muted text-xs">
          <span className="truncate">{status}</span>
          <span className="max-w-16 shrink-0 truncate">{aside}</span>
        </span>
      </button>
      {linked && (
        <button
          type="button"
          tabIndex={tabIndex}
          aria-label={`Focus on the links of ${title}`}
          title="Focus on its links"
          aria-pressed={focused}
          className="absolute top-1 right-1 grid size-6 place-items-center rounded text-muted opacity-0 pointer-coarse:opacity-100 hover:bg-line group-focus-within:opacity-100 group-hover:opacity-100 aria-pressed:text-accent aria-pressed:opacity-100"
          onClick={() => toggleFocus(id)}
        >
          <Crosshair size={13} aria-hidden />
        </button>
      )}
      <Marks id={id} />
    </div>
  );
}

const Agent = memo(function Agent({ session }: { session: Session }) {
  const { id, title, state, lastTurn } = session;
  const waits = useScene((scene) => awaitedBy(scene, id).length > 0);
  const status = useStanding(session);
  const cost = costOf(session);
  let mark = <StateDot state={state} />;
  if (state === 'idle' && waits) mark = <Hourglass size={14} aria-hidden className="text-pipe" />;
  else if (state === 'idle' && lastTurn === 'completed') mark = <ProgressMark progress="done" />;
  return (
    <Frame {...{ id, title, mark, status }} view="chat" aside={cost.any ? cost.text : ''} border={borders[state]} />
  );
});

/** Each node follows its own session, so a change of state redraws that node and not the graph. */
function AgentNode({ id }: { id: string }) {
  const session = useSession(id);
  return session && <Agent session={session} />;
}

function TaskNode({ id }: { id: string }) {
  const task = useBoard(({ tasks }) => tasks.find((one) => one.id === id));
  if (!task) return null;
  const mark = <ProgressMark progress={progressOf(task)} />;
  return <Frame id={id} view="task" mark={mark} title={task.command} status={describeTask(task)} />;
}

export const nodeTypes = { agent: memo(AgentNode), task: memo(TaskNode) };
