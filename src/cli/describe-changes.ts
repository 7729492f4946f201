import type {
  ChangeSet,
  ChangeSetSummary,
  CommitResult,
  Conflict,
  FileChange,
  RevertResult,
  Skipped,
} from '../contract/index.ts';
import { fields, indent, table } from './output.ts';

export function stateOf({ open, counts, problems }: ChangeSetSummary): string {
  const { files, ...states } = counts;
  const named = Object.entries(states).flatMap(([state, count]) =>
    count === 0 ? [] : count === files ? state : `${count} ${state}`,
  );
  return [...(open ? ['running'] : named), ...new Set(problems.map(({ type }) => type.replace('_', ' ')))].join(', ');
}

const fileState = ({ reverted, commit, attribution, collided }: FileChange) =>
  [attribution, collided && 'collided', commit && `in ${commit.slice(0, 8)}`, reverted && 'reverted']
    .filter(Boolean)
    .join(', ');

export function describeChangeSet(set: ChangeSet): string {
  const rows = set.files.map((file) => ({
    id: file.id,
    change: file.renamed ? `renamed ${file.op === 'add' ? 'from' : 'to'} ${file.renamed}` : file.op,
    lines: file.binary ? 'binary' : `+${file.added} -${file.removed}`,
    state: fileState(file),
    path: file.path,
  }));
  const heading = fields({
    id: set.id,
    session: `${set.author} (${set.sessionId})`,
    prompt: set.prompt,
    state: stateOf(set),
  });
  return [heading, table(rows, 'No files.'), ...set.problems.map(({ text }) => text)].join('\n\n');
}

const describeSkipped = (skipped: Skipped[]) => skipped.map(({ path, reason }) => `Left out ${path}: ${reason}.`);

const describeConflicts = (conflicts: Conflict[]) =>
  [
    'Nothing was changed.',
    ...conflicts.flatMap(({ path, reason, excerpt }) => [`${path}: ${reason}.`, ...(excerpt ? [indent(excerpt)] : [])]),
  ].join('\n');

export function describeRevert(result: RevertResult, done: (revertId: string) => string): string {
  if (result.status === 'conflict') return describeConflicts(result.conflicts);
  if (result.status === 'done')
    return [done(result.revertId), ...result.files.map(indent), ...describeSkipped(result.skipped)].join('\n');
  const why = 'These files changed while a command ran, so a change of your own could be among them:';
  return ['Nothing was changed.', why, ...result.inferred.map(indent), 'Add --yes to revert them.'].join('\n');
}

export function describeCommit(result: CommitResult): string {
  if (result.status === 'conflict') return describeConflicts(result.conflicts);
  const commits = result.commits.flatMap(({ sha, branch, repository, files }) => [
    `Committed ${sha.slice(0, 8)} to ${branch ?? 'a detached HEAD'} in ${repository}`,
    ...files.map(indent),
  ]);
  const rest =
    result.status === 'done' ? describeSkipped(result.skipped) : ['The commit was refused:', indent(result.output)];
  return [...commits, ...rest].join('\n');
}
