import { CircleAlert, CircleHelp, EyeOff, FileDiff, GitCommitHorizontal, Undo2, Zap } from 'lucide-react';
import type { ChangeSetSummary } from '../../contract/index.ts';
import { useBoard } from '../data/live.ts';
import { ViewLink } from '../shell/view-link.tsx';
import { cx } from '../ui/classes.ts';
import { counted } from '../ui/counted.ts';

function marksOf({ counts, problems }: ChangeSetSummary) {
  const share = (state: keyof typeof counts) =>
    counts[state] > 0 && (counts[state] === counts.files ? state : `${counts[state]} ${state}`);
  const has = (type: string) => problems.some((problem) => problem.type === type);
  return [
    { text: has('error') && 'error', Icon: CircleAlert, tone: 'text-danger' },
    { text: has('commit_failed') && 'commit failed', Icon: CircleAlert, tone: 'text-danger' },
    { text: share('collided'), Icon: Zap, tone: 'text-danger' },
    { text: share('uncertain'), Icon: CircleHelp, tone: 'text-warn' },
    { text: has('left_out') && 'files left out', Icon: EyeOff, tone: 'text-warn' },
    { text: share('committed'), Icon: GitCommitHorizontal, tone: 'text-ok' },
    { text: share('reverted'), Icon: Undo2, tone: 'text-muted' },
  ].flatMap(({ text, ...mark }) => (text ? { text, ...mark } : []));
}

export function LineCounts({ added, removed }: { added: number; removed: number }) {
  return (
    <span className="shrink-0">
      <span className={added ? 'text-ok' : 'text-muted'}>+{added}</span>{' '}
      <span className={removed ? 'text-danger' : 'text-muted'}>−{removed}</span>
    </span>
  );
}

/** A ChangeSet without files is listed for its problems, so it never says "0 files". `wordy`: a phone has room for the words too. */
export function Tally({ set, wordy }: { set: ChangeSetSummary; wordy?: boolean }) {
  return (
    <span
      className={cx(
        'flex items-center gap-x-1.5 whitespace-nowrap text-muted text-xs',
        wordy ? '@max-xl:flex-wrap' : 'shrink-0',
      )}
    >
      {set.counts.files === 0 ? (
        'Changes not recorded'
      ) : (
        <>
          {counted(set.counts.files, 'file')} <LineCounts {...set} />
        </>
      )}
      {marksOf(set).map(({ text, Icon, tone }) => (
        <span key={text} title={text} className={cx('relative flex items-center gap-0.5', tone)}>
          <Icon size={12} aria-hidden />{' '}
          <span className={wordy ? '@xl:@max-2xl:sr-only' : '@max-2xl:sr-only'}>{text}</span>
        </span>
      ))}
    </span>
  );
}

export function ChangeChip({ set, className }: { set: ChangeSetSummary; className?: string }) {
  return (
    <ViewLink
      view={{ name: 'changeSet', id: set.id }}
      title="Review these changes"
      draggable={false}
      className={cx(
        'relative flex h-5 w-fit shrink-0 items-center gap-1.5 rounded border bg-surface px-1.5 hover:bg-hover',
        className,
      )}
    >
      <FileDiff size={12} aria-hidden className="text-muted" />
      <Tally set={set} />
    </ViewLink>
  );
}

export function LatestChip({ sessionId, className }: { sessionId: string; className?: string }) {
  const set = useBoard(({ changeSets }) => changeSets.find((other) => other.sessionId === sessionId));
  return set && <ChangeChip set={set} className={className} />;
}
