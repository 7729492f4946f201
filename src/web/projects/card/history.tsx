import { ChevronRight, CircleCheck, CircleX, FileText } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CardDetail, CardRun, VerifyRun } from '../../../contract/index.ts';
import { Listing, PartNotLoaded } from '../../changes/parts.tsx';
import { useOperation } from '../../data/api.ts';
import { formatAge, useNow } from '../../sessions/age.ts';
import { ViewLink } from '../../shell/view-link.tsx';
import { formatDuration, terminalText } from '../../transcript/format.ts';
import Markdown from '../../transcript/markdown.tsx';

const verdicts = {
  completed: 'Completed',
  finished: 'Finished the card',
  sent_back: 'Sent it back',
  wont_do: 'Won’t do',
};

function Part({ title, children }: { title: string; children: ReactNode[] }) {
  if (children.length === 0) return null;
  return (
    <section aria-label={title} className="flex flex-col gap-1">
      <h3 className="font-medium text-xs">{title}</h3>
      <ul className="divide-y rounded-lg border">{children}</ul>
    </section>
  );
}

function Age({ at }: { at: number }) {
  return (
    <span title={new Date(at).toLocaleString()} className="ml-auto shrink-0 text-muted text-xs">
      {formatAge(at, useNow())}
    </span>
  );
}

function Run({
  run: { sessionId, step, verdict, summary, machine, startedAt },
  working,
}: {
  run: CardRun;
  working: boolean;
}) {
  return (
    <li className="flex flex-col gap-1 px-3 py-2">
      <div className="flex items-center gap-2">
        <span className="truncate font-medium">{step}</span>
        <span className="shrink-0 text-muted">{working ? 'At work' : verdict ? verdicts[verdict] : 'No verdict'}</span>
        {machine && <span className="truncate text-muted">on {machine}</span>}
        <Age at={startedAt} />
        <ViewLink view={{ name: 'chat', id: sessionId }} className="shrink-0 text-accent leading-6 hover:underline">
          View Session
        </ViewLink>
      </div>
      {summary && <Markdown text={summary} />}
    </li>
  );
}

function Verified({ run: { passed, subject, output, durationMs, at }, last }: { run: VerifyRun; last: boolean }) {
  const Icon = passed ? CircleCheck : CircleX;
  return (
    <li>
      <details open={last} className="group">
        <summary className="flex cursor-default items-center gap-2 px-3 py-2">
          <ChevronRight size={13} aria-hidden className="text-muted group-open:rotate-90" />
          <Icon size={14} aria-hidden className={passed ? 'text-ok' : 'text-danger'} />
          <span className="font-medium">{passed ? 'Passed' : 'Failed'}</span>
          <span className="truncate text-muted">
            {subject === 'card' ? 'with' : 'without'} this card, in {formatDuration(durationMs)}
          </span>
          <Age at={at} />
        </summary>
        <div className="px-3 pb-2">
          {output ? (
            <Listing label="Output" text={terminalText(output)} />
          ) : (
            <p className="text-muted text-xs">It printed nothing.</p>
          )}
        </div>
      </details>
    </li>
  );
}

export function History({ card: { id, runs, verifyRuns, workerId, phase } }: { card: CardDetail }) {
  const reports = useOperation('report.list', { cardId: id });
  const lastOwn = verifyRuns.findLast(({ subject }) => subject === 'card');
  return (
    <>
      <PartNotLoaded what="Its reports" query={reports} />
      <Part title="Reports">
        {(reports.data ?? []).map((report) => (
          <li key={report.id}>
            <ViewLink
              view={{ name: 'report', id: report.id }}
              className="flex items-center gap-2 px-3 py-2 hover:underline"
            >
              <FileText size={14} aria-hidden className="text-muted" />
              <span className="truncate font-medium">{report.title}</span>
              <Age at={report.createdAt} />
            </ViewLink>
          </li>
        ))}
      </Part>
      <Part title="Workers and hand-offs">
        {runs.map((run) => (
          <Run key={run.sessionId} run={run} working={phase === 'working' && run.sessionId === workerId} />
        ))}
      </Part>
      <Part title="Verify log">
        {verifyRuns.toReversed().map((run) => (
          <Verified key={run.id} run={run} last={run === lastOwn} />
        ))}
      </Part>
    </>
  );
}
