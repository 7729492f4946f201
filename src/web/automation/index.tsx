import { Plus } from 'lucide-react';
import { memo, type ReactNode, useState } from 'react';
import { describeSchedule, type Orchestrator, type Repeat } from '../../contract/index.ts';
import { barClass, NotLoaded } from '../changes/parts.tsx';
import { useOperation } from '../data/api.ts';
import { useSession } from '../data/live.ts';
import { Rows, Section } from '../settings/section.tsx';
import { ViewLink } from '../shell/view-link.tsx';
import type { View } from '../shell/views.tsx';
import { Button } from '../ui/button.tsx';
import { Ticks } from '../ui/ticks.tsx';
import { nextFire, nextRun, OrchestratorControls, RepeatControls } from './controls.tsx';
import { OrchestratorForm } from './orchestrator-form.tsx';
import { Badge } from './parts.tsx';
import { RepeatForm } from './repeat-form.tsx';

function Row(props: {
  view: View;
  name: string;
  badges: ReactNode;
  detail: string;
  next: string;
  children: ReactNode;
}) {
  return (
    <li className="relative flex flex-wrap items-center @2xl:gap-x-4 gap-x-2 gap-y-1 py-2 pr-2 pl-3 first:rounded-t-lg last:rounded-b-lg hover:bg-sunken">
      <div className="min-w-0 flex-1 @max-2xl:basis-full">
        <div className="flex h-5 items-center gap-2">
          <ViewLink view={props.view} className="truncate font-medium after:absolute after:inset-0">
            {props.name}
          </ViewLink>
          {props.badges}
        </div>
        <p className="wrap-anywhere line-clamp-1 @max-2xl:line-clamp-2 text-muted text-xs">
          <Ticks text={props.detail} />
        </p>
      </div>
      <p title={props.next} className="@2xl:w-44 min-w-0 @max-2xl:flex-1 line-clamp-3 text-xs">
        <span className="block text-muted">Next </span>
        {props.next}
      </p>
      {props.children}
    </li>
  );
}

function OrchestratorRow({ orchestrator }: { orchestrator: Orchestrator }) {
  const { id, name, status, pauseReason, summary, goal, brainId } = orchestrator;
  const failed = useSession(brainId ?? '')?.state === 'error';
  return (
    <Row
      view={{ name: 'orchestrator', id }}
      name={name}
      badges={
        <>
          <Badge status={status} />
          {failed && <Badge status="failed" />}
        </>
      }
      detail={pauseReason ?? summary ?? goal}
      next={nextFire(orchestrator)}
    >
      <OrchestratorControls orchestrator={orchestrator} />
    </Row>
  );
}

const RepeatRow = memo(function RepeatRow({ task }: { task: Repeat }) {
  const { id, title, paused, lastRun, schedule } = task;
  const waits = useSession(lastRun?.sessionId ?? '')?.state === 'awaiting_approval';
  const badges = (
    <>
      {paused && <Badge status="paused" />}
      {lastRun && lastRun.status !== 'completed' && <Badge status={waits ? 'waiting' : lastRun.status} />}
    </>
  );
  const detail = [describeSchedule(schedule), lastRun?.summary].filter(Boolean).join(' · ');
  return (
    <Row view={{ name: 'repeat', id }} name={title} badges={badges} detail={detail} next={nextRun(task)}>
      <RepeatControls task={task} />
    </Row>
  );
});

export default function AutomateView() {
  const orchestrators = useOperation('orchestrator.list', {});
  const tasks = useOperation('repeat.list', {});
  const [creating, setCreating] = useState<'orchestrator' | 'task'>();
  const close = () => setCreating(undefined);
  const failed = [orchestrators, tasks].find(({ error, data }) => error && !data);
  const create = (what: 'orchestrator' | 'task') => (
    <Button icon={Plus} onClick={() => setCreating(what)}>
      New {what}
    </Button>
  );
  return (
    <div className="flex h-full flex-col">
      <div className={barClass}>
        <h2 className="font-semibold">Automate</h2>
      </div>
      {failed?.error && (
        <NotLoaded
          what="The orchestrators and tasks"
          error={failed.error}
          retry={() => [orchestrators.refetch(), tasks.refetch()]}
        />
      )}
      {orchestrators.data && tasks.data && (
        <div className="min-h-0 flex-1 overflow-y-auto">
          <div className="mx-auto flex max-w-5xl flex-col gap-8 p-4">
            <Section
              title="Orchestrators"
              about="A brain directs sessions until a goal is done."
              action={create('orchestrator')}
            >
              <Rows
                empty={
                  orchestrators.data.length === 0 &&
                  'None yet. Give one a goal, such as "get the flaky tests to pass ten times in a row".'
                }
              >
                {orchestrators.data.map((one) => (
                  <OrchestratorRow key={one.id} orchestrator={one} />
                ))}
              </Rows>
            </Section>
            <Section title="Repeating tasks" about="A saved prompt runs on a schedule." action={create('task')}>
              <Rows
                empty={
                  tasks.data.length === 0 &&
                  'None yet. Add one, such as a check of the dependencies every Monday at 9am.'
                }
              >
                {tasks.data.map((task) => (
                  <RepeatRow key={task.id} task={task} />
                ))}
              </Rows>
            </Section>
          </div>
        </div>
      )}
      {creating === 'orchestrator' && <OrchestratorForm onClose={close} />}
      {creating === 'task' && <RepeatForm onClose={close} />}
    </div>
  );
}
