import { describeRun, describeSchedule, formatSpend, type Repeat, type RepeatRun } from '../../contract/index.ts';
import { Notice, PartNotLoaded } from '../changes/parts.tsx';
import { useOperation } from '../data/api.ts';
import { Page } from '../projects/gone.tsx';
import { Requests } from '../projects/status.tsx';
import { ViewLink } from '../shell/view-link.tsx';
import { Ticks } from '../ui/ticks.tsx';
import { RepeatControls } from './controls.tsx';
import { Cost, useLatest } from './page.tsx';
import { Badge, Columns, formatSlot, formatTime, Part, Setup, TitleBar } from './parts.tsx';

function Run({ run }: { run: RepeatRun }) {
  const { sessionId, startedAt, status, summary, spend } = run;
  return (
    <li className="relative px-3 py-2 has-[a]:hover:bg-sunken">
      <div className="flex flex-wrap items-center gap-x-2">
        {sessionId ? (
          <ViewLink view={{ name: 'chat', id: sessionId }} className="font-medium after:absolute after:inset-0">
            {formatTime(startedAt)}
          </ViewLink>
        ) : (
          formatTime(startedAt)
        )}
        <Badge status={status} />
        <span className="mr-auto text-muted text-xs">{describeRun(run)}</span>
        {spend.tokens > 0 && <span className="text-muted text-xs">{formatSpend(spend)}</span>}
      </div>
      {summary && (
        <p className="wrap-anywhere line-clamp-2 text-muted">
          <Ticks text={summary} />
        </p>
      )}
      {sessionId && status === 'running' && (
        <Requests
          workerId={sessionId}
          className="relative mt-2 rounded-lg border border-warn/40 bg-surface px-3 py-2"
        />
      )}
    </li>
  );
}

function Task({ task }: { task: Repeat }) {
  const { id, title, prompt, paused, schedule, waiting } = task;
  const next = useOperation('repeat.next', { id }, { enabled: !paused });
  const { entries, foot } = useLatest('repeat.history', id, 'It has not run yet. Run now tries it at once.');
  const side = (
    <>
      <Part title="Schedule">
        <p>{describeSchedule(schedule)}</p>
      </Part>
      <Part title="Next runs">
        <PartNotLoaded what="The times" query={next} />
        {paused ? (
          <p className="text-muted">None while it is paused.</p>
        ) : (
          <ol>
            {next.data?.map((slot) => (
              <li key={slot}>{formatSlot(slot, schedule)}</li>
            ))}
          </ol>
        )}
      </Part>
      <Cost scope="repeat" id={id} />
      <Part title="Agent">
        <p>
          <Setup of={task} />
        </p>
      </Part>
    </>
  );
  return (
    <>
      <TitleBar title={title} status={paused ? 'paused' : undefined}>
        <RepeatControls task={task} />
      </TitleBar>
      {waiting && <Notice>A run is due and waits. {waiting}</Notice>}
      <Columns side={side}>
        <Part title="Prompt">
          <p className="wrap-anywhere whitespace-pre-wrap">{prompt}</p>
        </Part>
        <Part title="History">
          <ol className="divide-y overflow-hidden rounded-lg border empty:hidden">
            {entries?.map((run) => (
              <Run key={run.id} run={run} />
            ))}
          </ol>
          {foot}
        </Part>
      </Columns>
    </>
  );
}

export default function RepeatView({ id }: { id: string }) {
  return (
    <Page what="repeating task" list={{ name: 'automate' }} query={useOperation('repeat.get', { id })}>
      {(task) => <Task task={task} />}
    </Page>
  );
}
