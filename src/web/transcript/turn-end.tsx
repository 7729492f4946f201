import { CircleAlert, CircleStop, Play } from 'lucide-react';
import { formatSpend, type Item } from '../../contract/index.ts';
import { showDialog } from '../changes/dialog-host.tsx';
import { act, useFolder } from '../data/api.ts';
import { useSession } from '../data/live.ts';
import { Button } from '../ui/button.tsx';
import { cx } from '../ui/classes.ts';
import { onDemand } from '../ui/on-demand.tsx';
import { Ticks } from '../ui/ticks.tsx';
import { formatDuration } from './format.ts';
import { LongText } from './long-text.tsx';

const MoveFolder = onDemand(async () => ({ default: (await import('../folders/move-folder.tsx')).MoveFolderDialog }));

/** A longer failure is a program's own output, which is shown as it is. */
const SENTENCE_CHARS = 400;
const TITLES = { stopped: 'Stopped', interrupted: 'Interrupted', failed: 'Failed' };

/** A paused mailbox has a Continue of its own, which sends its messages and does not pick up this turn. */
function Continue({ sessionId }: { sessionId: string }) {
  const session = useSession(sessionId);
  const folder = useFolder(session?.folderId ?? '');
  if (!session || session.turn || session.waitingMessages > 0) return null;
  return (
    <>
      {folder && session.failure?.cause === 'folder' && (
        <Button onClick={() => showDialog((close) => <MoveFolder folder={folder} onClose={close} />)}>Locate…</Button>
      )}
      <Button icon={Play} onClick={() => act('session.continue', { id: sessionId })}>
        Continue
      </Button>
    </>
  );
}

export function TurnEndView({ end, continues }: { end: Extract<Item, { type: 'turn_end' }>; continues?: string }) {
  const { status, failure, spend } = end;
  const cost = (spend.tokens > 0 || !!spend.costUsd) && formatSpend(spend);
  const facts = [formatDuration(end.durationMs), cost].filter(Boolean).join(' · ');
  if (status === 'completed') {
    return (
      <p title={new Date(end.at).toLocaleString()} className="pb-1 text-muted text-xs">
        Done in {facts}
      </p>
    );
  }
  const Icon = failure ? CircleAlert : CircleStop;
  return (
    <div className={cx('my-1 rounded-lg border py-1 pr-1 pl-3 text-sm', failure && 'border-danger/30 bg-danger-soft')}>
      <div className="flex min-h-7 items-center gap-2">
        <Icon size={14} aria-hidden className={failure ? 'text-danger' : 'text-muted'} />
        <span className={cx('font-medium', failure && 'text-danger')}>{TITLES[status]}</span>
        <span className="mr-auto truncate text-muted text-xs">after {facts}</span>
        {continues && <Continue sessionId={continues} />}
      </div>
      {failure && (
        <div className="pr-2 pb-1.5 pl-5.5">
          {failure.message.length > SENTENCE_CHARS ? (
            <LongText text={failure.message} />
          ) : (
            <p className="wrap-anywhere whitespace-pre-wrap">
              <Ticks text={failure.message} />
            </p>
          )}
        </div>
      )}
    </div>
  );
}
