import { Eye, FlaskConical } from 'lucide-react';
import { useState } from 'react';
import {
  describeSchedule,
  describeTrigger,
  formatSpend,
  type Orchestrator,
  type Session,
} from '../../contract/index.ts';
import { Notice, PartNotLoaded } from '../changes/parts.tsx';
import { useOperation } from '../data/api.ts';
import { useBoard } from '../data/live.ts';
import { ApprovalCard } from '../inbox/approval-card.tsx';
import { Page } from '../projects/gone.tsx';
import { ViewLink } from '../shell/view-link.tsx';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { StateDot } from '../ui/state-dot.tsx';
import { Ticks } from '../ui/ticks.tsx';
import { nextFire, OrchestratorControls } from './controls.tsx';
import { Hat } from './hat.tsx';
import { Cost } from './page.tsx';
import { Columns, Facts, formatTime, Part, Setup, TitleBar } from './parts.tsx';
import { Timeline } from './timeline.tsx';

function DryRun({ id, onClose }: { id: string; onClose(): void }) {
  const { data, error, refetch } = useOperation('orchestrator.dryRun', { id }, { gcTime: 0 });
  return (
    <Dialog wide title="Dry run" onClose={onClose}>
      <PartNotLoaded what="The dry run" query={{ error, refetch }} />
      {data && (
        <div className="flex flex-col gap-3">
          <p className="text-muted">Nothing is changed or spent. This is the next fire, as things stand.</p>
          <Facts
            of={{
              Why: data.triggers.map(describeTrigger).join(' · '),
              When: [data.at && formatTime(data.at), data.waiting].filter(Boolean).join('. ') || 'When you ask',
            }}
          />
          <Part title="Prompt">
            <pre className="wrap-anywhere whitespace-pre-wrap rounded-md border bg-sunken px-2.5 py-1.5 font-mono text-xs leading-5">
              {data.prompt}
            </pre>
          </Part>
        </div>
      )}
    </Dialog>
  );
}

function Member({ session, watched }: { session: Session; watched: boolean }) {
  const { id, kind, title, state, hat, tokens } = session;
  return (
    <li className="relative px-3 py-1.5 hover:bg-sunken">
      <div className="flex items-center gap-2">
        <StateDot state={state} />
        <ViewLink view={{ name: 'chat', id }} className="truncate font-medium after:absolute after:inset-0">
          {kind === 'brain' ? 'Brain' : title}
        </ViewLink>
        <span className="flex shrink-0 empty:hidden">
          <Hat hat={hat} />
        </span>
        <span className="ml-auto flex shrink-0 items-center gap-2 text-muted text-xs">
          {watched && <Eye size={14} role="img" aria-label="Watched" />}
          {tokens > 0 && formatSpend(session)}
        </span>
      </div>
      {hat && <p className="wrap-anywhere line-clamp-3 pl-5.5 text-muted text-xs">{hat.scope}</p>}
    </li>
  );
}

function Details({ orchestrator }: { orchestrator: Orchestrator }) {
  const { id, name, goal, status, pauseReason, brainId, sessionIds, watched, schedule, watchdogMinutes } = orchestrator;
  const { gapSeconds, firesPerHour, maxSessions } = orchestrator;
  const [dryRun, setDryRun] = useState(false);
  const sessions = useBoard((board) => board.sessions);
  const among = (ids: (string | null)[]) => ids.flatMap((one) => sessions.find((session) => session.id === one) ?? []);
  const team = among([brainId, ...sessionIds]);
  const approvals = useBoard((board) => board.approvals).filter(({ sessionId }) =>
    team.some((one) => one.id === sessionId),
  );
  const triggers = {
    Next: nextFire(orchestrator),
    Schedule: schedule ? describeSchedule(schedule) : 'None',
    Watches:
      among(watched)
        .map(({ title }) => title)
        .join(', ') || 'No session',
    Watchdog: watchdogMinutes ? `After ${watchdogMinutes} min at rest` : 'Off',
    Caps: `${firesPerHour} fires an hour, ${gapSeconds} s apart`,
  };
  const side = (
    <>
      <Part title={`Sessions, ${sessionIds.length} of ${maxSessions}`}>
        <ul className="divide-y overflow-hidden rounded-lg border empty:hidden">
          {team.map((session) => (
            <Member key={session.id} session={session} watched={watched.includes(session.id)} />
          ))}
        </ul>
        {team.length === 0 && <p className="text-muted">The first fire starts its brain.</p>}
      </Part>
      <Cost scope="orchestrator" id={id} />
      <Part title="Triggers">
        <Facts of={triggers} />
      </Part>
      <Part title="Agent">
        <p>
          <Setup of={orchestrator} />
        </p>
      </Part>
    </>
  );
  return (
    <>
      <TitleBar title={name} status={status}>
        <Button variant="quiet" icon={FlaskConical} onClick={() => setDryRun(true)}>
          Dry run
        </Button>
        <OrchestratorControls orchestrator={orchestrator} />
      </TitleBar>
      {pauseReason && (
        <Notice tone="danger">
          <Ticks text={pauseReason} />
        </Notice>
      )}
      <Columns side={side}>
        <Part title="Goal">
          <p className="wrap-anywhere whitespace-pre-wrap">{goal}</p>
        </Part>
        {approvals.length > 0 && (
          <Part title="Waiting for you">
            <ul className="@container divide-y rounded-lg border border-warn/40">
              {approvals.map((approval, place) => (
                <li key={approval.id} className="px-3 py-2">
                  {approval.sessionId !== brainId && (
                    <p className="font-medium">{among([approval.sessionId])[0]?.title}</p>
                  )}
                  <ApprovalCard approval={approval} place={place} />
                </li>
              ))}
            </ul>
          </Part>
        )}
        <Timeline id={id} />
      </Columns>
      {dryRun && <DryRun id={id} onClose={() => setDryRun(false)} />}
    </>
  );
}

export default function OrchestratorView({ id }: { id: string }) {
  return (
    <Page what="orchestrator" list={{ name: 'automate' }} query={useOperation('orchestrator.get', { id })}>
      {(orchestrator) => <Details orchestrator={orchestrator} />}
    </Page>
  );
}
