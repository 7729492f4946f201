import { FileDiff, GitCommitHorizontal, Undo2 } from 'lucide-react';
import { type ReactNode, useMemo, useRef, useState } from 'react';
import type { ChangeSet } from '../../contract/index.ts';
import { Button } from '../ui/button.tsx';
import { Empty } from '../ui/empty.tsx';
import { SendComments } from './comments.tsx';
import { commit } from './commit.tsx';
import { type Entry, FileList } from './file-list.tsx';
import { FilePane } from './file-pane.tsx';
import { KeyHints, useViewKeys } from './keys.tsx';
import { barClass, Notice } from './parts.tsx';
import { PublishButton } from './publish.tsx';
import { RevertsButton, revert } from './revert.tsx';

const PROBLEMS = {
  error: { tone: 'danger', lead: 'This turn may have changed more than is shown.' },
  commit_failed: { tone: 'danger', lead: 'The automatic commit failed.' },
  left_out: { tone: 'warn', lead: 'Incomplete.' },
} as const;

function entriesOf(set: ChangeSet): Entry[] {
  const seen = new Map<string, number>();
  // A rename is shown once, as its added half.
  return set.files
    .filter(({ op, renamed }) => !(renamed && op === 'delete'))
    .map((file) => {
      const part = (seen.get(file.path) ?? 0) + 1;
      seen.set(file.path, part);
      return { set, file, part };
    });
}

export const diffKeys = {
  'J K': 'hunk',
  'Shift J K': 'file',
  '↑↓': 'line',
  Enter: 'comment',
  R: 'revert the hunk',
  V: 'viewed',
  S: 'send comments',
};

interface Props {
  /** What a revert or a commit acts on: a ChangeSet or a session. */
  id: string;
  scope: 'turn' | 'session';
  /** All of one session, newest first. */
  sets: [ChangeSet, ...ChangeSet[]];
  heading: ReactNode;
  /** Fetches earlier turns, while there are any. */
  more?(): unknown;
}

/** The files of some turns beside the diff of the chosen one, as children of a flex column. */
export function ChangedFiles({ sets, byTurn, more }: { sets: ChangeSet[]; byTurn: boolean; more?(): unknown }) {
  const entries = useMemo(
    () => sets.flatMap((set): Entry[] => [...(byTurn ? [{ set }] : []), ...entriesOf(set)]),
    [sets, byTurn],
  );
  const [selected, select] = useState<number>();
  const current = entries.find(({ file }) => file && file.id === selected) ?? entries.find(({ file }) => file);
  // The file in view stays there when another comes before it.
  if (current?.file && current.file.id !== selected) select(current.file.id);
  const problems = new Map(sets.flatMap((set) => set.problems).map(({ text, type }) => [text, PROBLEMS[type]]));
  return (
    <>
      {problems.size > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <section aria-label="Problems" tabIndex={0} className="max-h-32 shrink-0 overflow-y-auto">
          {[...problems].map(([text, { tone, lead }]) => (
            <Notice key={text} tone={tone}>
              <strong className="font-medium">{lead}</strong> {text}
            </Notice>
          ))}
        </section>
      )}
      <div className="flex min-h-0 flex-1 @max-3xl:flex-col">
        {current?.file ? (
          <>
            <FileList entries={entries} selected={selected} onSelect={select} onEnd={more} />
            <FilePane key={current.file.id} set={current.set} file={current.file} />
          </>
        ) : (
          <Empty icon={FileDiff} title={problems.size > 0 ? 'The changes were not recorded' : 'No files are left here'}>
            {problems.size > 0
              ? 'Files may have changed all the same. Look at the folder itself.'
              : 'Its changes cancelled out, or turned out to be another’s.'}
          </Empty>
        )}
      </div>
    </>
  );
}

/** As children of a flex column. */
export function Review({ id, scope, sets, heading, more }: Props) {
  const [{ sessionId, folderId, author }] = sets;
  const running = sets.some(({ open }) => open);
  const has = (state: 'pending' | 'committed') => sets.some(({ counts }) => counts[state] > 0);
  const committable = !running && (has('pending') || !!more);
  const bar = useRef<HTMLDivElement>(null);
  useViewKeys(bar, { C: () => committable && commit({ id }) });
  return (
    <>
      <div ref={bar} className={barClass}>
        <div className="min-w-0 flex-1 basis-72">{heading}</div>
        <SendComments sessionId={sessionId} author={author} />
        {has('committed') && <PublishButton folder={folderId} />}
        <RevertsButton brief folder={folderId} />
        <Button
          icon={Undo2}
          disabled={running || !(has('pending') || has('committed') || more)}
          onClick={({ detail }) => detail < 2 && revert({ id })}
        >
          Revert {scope}
        </Button>
        <Button variant="primary" icon={GitCommitHorizontal} disabled={!committable} onClick={() => commit({ id })}>
          Commit…
        </Button>
      </div>
      {running && <Notice>The turn is still running. Revert and commit wait until it ends.</Notice>}
      <ChangedFiles sets={sets} byTurn={scope === 'session'} more={more} />
      {sets.some(({ files }) => files.length > 0) && <KeyHints of={{ ...diffKeys, C: 'commit' }} />}
    </>
  );
}
