import { Maximize2, Square, X } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import type { Session, Task } from '../../../contract/index.ts';
import { isAtRest } from '../../board/status.ts';
import { useMarkSeen } from '../../chat/seen.ts';
import { act } from '../../data/api.ts';
import { useBoard } from '../../data/live.ts';
import { ApprovalCard } from '../../inbox/approval-card.tsx';
import { openView } from '../../shell/navigation.ts';
import CondensedTranscript from '../../transcript/condensed.tsx';
import { IconButton } from '../../ui/button.tsx';
import { cx } from '../../ui/classes.ts';
import { StateDot } from '../../ui/state-dot.tsx';
import { OfferButtons } from '../../workbench/preview/offers.tsx';
import { costOf } from '../cost.ts';
import { useScene } from '../hooks.ts';
import { hasWorkBelow } from '../scene.ts';
import { useStanding } from '../standing.ts';
import { describeTask, ProgressMark, progressOf } from '../task-state.tsx';
import type { Child } from './children.ts';
import { TaskLog } from './task-log.tsx';

const natives = {
  running: ['running', 'Working'],
  done: ['done', 'Done'],
  failed: ['failed', 'Failed'],
  denied: ['failed', 'Denied'],
  cancelled: ['stopped', 'Stopped'],
} as const;

export function ChildMark({ child }: { child: Child }) {
  if (child.type === 'subagent') return <StateDot state={child.session.state} />;
  return <ProgressMark progress={child.type === 'task' ? progressOf(child.task) : natives[child.call.status][0]} />;
}

function Head(props: { mark: ReactNode; title: string; code?: boolean; status: string; children: ReactNode }) {
  return (
    <div className="flex min-h-10 shrink-0 items-center gap-2 border-b pr-1 pl-3 in-data-pane:min-h-8 in-data-pane:border-b-0">
      {props.mark}
      <h3 title={props.title} className={cx('truncate font-medium', props.code && 'font-mono text-xs')}>
        {props.title}
      </h3>
      <span className="mr-auto max-w-[45%] shrink-0 truncate text-muted text-xs">{props.status}</span>
      <div className="flex shrink-0 items-center">{props.children}</div>
    </div>
  );
}

function Stop({ shown, onClick }: { shown: boolean; onClick(): void }) {
  return (
    <IconButton
      icon={Square}
      label="Stop"
      className={shown ? '*:size-3 *:fill-current' : 'invisible'}
      onClick={onClick}
    />
  );
}

/** `children` are further controls. */
export function TaskPane({ task, children }: { task: Task; children: ReactNode }) {
  const status = describeTask(task) + (task.sandboxed ? '' : ' · no sandbox');
  return (
    <>
      <Head mark={<ProgressMark progress={progressOf(task)} />} title={task.command} code status={status}>
        <OfferButtons sourceId={task.id} />
        <Stop shown={task.status === 'running'} onClick={() => act('task.stop', { id: task.id })} />
        {children}
      </Head>
      <TaskLog task={task} />
    </>
  );
}

function SubagentPane({ session, children }: { session: Session; children: ReactNode }) {
  const { id, title, state } = session;
  const body = useRef<HTMLDivElement>(null);
  const approvals = useBoard((board) => board.approvals).filter(({ sessionId }) => sessionId === id);
  const workBelow = useScene((scene) => hasWorkBelow(scene, id));
  const cost = costOf(session);
  const status = useStanding(session) + (cost.any ? ` · ${cost.text}` : '');
  useMarkSeen(session, body);
  return (
    <>
      <Head mark={<StateDot state={state} />} title={title} status={status}>
        <Stop shown={!isAtRest(session) || workBelow} onClick={() => act('session.stop', { id })} />
        <IconButton icon={Maximize2} label="Open in a panel" onClick={() => openView({ name: 'chat', id })} />
        {children}
      </Head>
      <div ref={body} className="flex min-h-0 flex-1 flex-col overflow-hidden px-3 pb-1">
        <CondensedTranscript sessionId={id} fills />
      </div>
      {approvals.length > 0 && (
        <div className="grid max-h-[calc(100%-2rem)] shrink-0 grid-cols-1 gap-3 overflow-y-auto border-warn/40 border-t px-3 py-2">
          {approvals.map((approval) => (
            <ApprovalCard key={approval.id} approval={approval} />
          ))}
        </div>
      )}
    </>
  );
}

export function Pane({ child, onClose }: { child: Child; onClose(): void }) {
  // The second half of a double click would close the pane that moves up.
  const close = <IconButton icon={X} label="Close pane" onClick={({ detail }) => detail < 2 && onClose()} />;
  if (child.type === 'subagent') return <SubagentPane session={child.session}>{close}</SubagentPane>;
  if (child.type === 'task') {
    return (
      <TaskPane task={child.task}>
        <IconButton
          icon={Maximize2}
          label="Open in a panel"
          onClick={() => openView({ name: 'task', id: child.key })}
        />
        {close}
      </TaskPane>
    );
  }
  return (
    <>
      <Head mark={<ChildMark child={child} />} title={child.title} status={natives[child.call.status][1]}>
        {close}
      </Head>
      <div className="flex min-h-0 flex-1 flex-col px-3 pb-1">
        <CondensedTranscript sessionId={child.sessionId} parent={child.call.n} fills />
      </div>
    </>
  );
}
