import { writeFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { type Call, type ChangeSet, Refusal } from '../../contract/index.ts';
import { onHub, type Result, repeated, wholeNumber } from '../action.ts';
import { findFolder } from '../agent-flags.ts';
import { describeChangeSet, describeCommit, describeRevert, stateOf } from '../describe-changes.ts';
import { fields, formatTime, printExactly, table } from '../output.ts';
import { typedPath } from '../paths.ts';

const PAGE = 1000;

async function allChangeSets(call: Call, filter: { sessionId?: string; folder?: string }): Promise<ChangeSet[]> {
  const sets: ChangeSet[] = [];
  for (let full = true; full; ) {
    const page = await call('changes.list', { ...filter, limit: PAGE, before: sets.at(-1)?.id });
    sets.push(...page);
    full = page.length === PAGE;
  }
  return sets;
}

/** The changes of the named paths in a ChangeSet, or in all of a session's. */
async function filesAt(call: Call, id: string, paths: string[]) {
  const sets = id.startsWith('s_') ? await allChangeSets(call, { sessionId: id }) : [await call('changes.get', { id })];
  return paths.flatMap((typed) => {
    const spellings = [typed, typed.replaceAll('\\', '/')].map((path) => path.replace(/^\.\//, '').normalize());
    const found = sets.flatMap(({ files }) => files.filter((file) => spellings.includes(file.path.normalize())));
    if (found.length === 0) throw new Refusal('not_found', `file: ${id} did not change ${typed}.`, 'file');
    return found;
  });
}

const idsAt = async (call: Call, id: string, paths: string[] | undefined) =>
  paths && (await filesAt(call, id, paths)).map((file) => file.id);

function outcome(result: { status: string }, readable: string): Result {
  if (result.status !== 'done') process.exitCode = 1;
  return [result, readable];
}

function addReadingCommands(changes: Command): void {
  changes
    .command('list')
    .description('list ChangeSets, newest first')
    .option('--session <id>', "one session's")
    .option('--folder <folder>', "one folder's")
    .action(
      onHub(async (call, { session, folder }: { session?: string; folder?: string }) => {
        const sets = await allChangeSets(call, {
          sessionId: session,
          folder: folder && (await findFolder(call, folder)).id,
        });
        if (session && sets.length === 0) await call('session.get', { id: session });
        const rows = sets.map((set) => ({
          id: set.id,
          session: set.author,
          files: set.counts.files,
          lines: `+${set.added} -${set.removed}`,
          state: stateOf(set),
          prompt: set.prompt,
        }));
        return [sets, table(rows, 'No changes.')];
      }),
    );
  changes
    .command('show <id>')
    .description("list a ChangeSet's files")
    .action(
      onHub(async (call, _, id: string) => {
        const set = await call('changes.get', { id });
        return [set, describeChangeSet(set)];
      }),
    );
  changes
    .command('diff <id>')
    .description("print a ChangeSet, or all of a session's, as a unified diff")
    .action(
      onHub(async (call, { json }: { json?: boolean }, id: string) => {
        const { diff } = await call('changes.diff', { id });
        if (!json) printExactly(diff);
        return [{ id, diff }, ''];
      }),
    );
  changes
    .command('blame <path>')
    .description('say which turn wrote each line of a file')
    .option('--folder <folder>', 'the folder that the path is in', '.')
    .action(
      onHub(async (call, { folder }: { folder: string }, path: string) => {
        const blame = await call('changes.blame', { folder: (await findFolder(call, folder)).id, path });
        const authors = new Map(blame.changeSets.map(({ id, author }) => [id, `${id} ${author.slice(0, 16)}`]));
        const labels = blame.lines.map(() => '');
        for (const { start, count, changeSetId } of blame.spans)
          labels.fill(authors.get(changeSetId) ?? '', start - 1, start - 1 + count);
        const width = Math.max(0, ...[...authors.values()].map((label) => label.length));
        return [
          blame,
          blame.lines
            .map((line, index) => `${labels[index]?.padEnd(width)} ${String(index + 1).padStart(5)}  ${line}`)
            .join('\n'),
        ];
      }),
    );
  changes
    .command('recover <id> <path>')
    .description("save a file as it was at a turn's recovery point; takes a ChangeSet's or a turn's id")
    .requiredOption('--to <file>', 'a new file to write')
    .option('--after', 'as the turn left it instead')
    .action(
      onHub(async (call, { to, after }: { to: string; after?: boolean }, id: string, path: string) => {
        const fileId = after && (await filesAt(call, id, [path])).at(-1)?.id;
        const { base64 } = await (fileId
          ? call('changes.content', { fileId, side: 'after' })
          : call('changes.recover', { id, path }));
        if (base64 === null) throw new Refusal('not_found', `path: that turn deleted ${path}.`, 'path');
        await writeFile(typedPath(to), base64, { encoding: 'base64', flag: 'wx' });
        return [{ path: typedPath(to) }, `Wrote ${typedPath(to)}`];
      }),
    );
  changes
    .command('storage')
    .description('say how much is kept, and for how long')
    .action(
      onHub(async (call) => {
        const [kept, { keepDays, keepMegabytes }] = await Promise.all([
          call('changes.storage', {}),
          call('settings.get', {}),
        ]);
        const size = `${(kept.bytes / 2 ** 20).toFixed(1)} of ${keepMegabytes} MiB`;
        const oldest = kept.oldestAt && formatTime(kept.oldestAt);
        return [
          { ...kept, keepDays, keepMegabytes },
          fields({ changeSets: kept.changeSets, size, oldest, 'kept for': `${keepDays} days` }),
        ];
      }),
    );
}

export function addChangeCommands(program: Command): void {
  const changes = program.command('changes').description('review, revert and commit what agents changed');
  addReadingCommands(changes);
  const onFiles = (name: string, description: string) =>
    changes
      .command(name)
      .description(description)
      .argument('<id>', "a ChangeSet's id, or a session's for all of its own")
      .option('--file <path>', 'only this file; may be repeated', repeated);

  onFiles('revert', "take changes back, keeping everyone else's")
    .option('--hunk <number>', 'with one --file: only this hunk of its diff, counted from 1', wholeNumber)
    .option('--yes', 'also revert files that are inferred')
    .action(
      onHub(async (call, { file, hunk, yes }: { file?: string[]; hunk?: number; yes?: boolean }, id: string) => {
        const files =
          file &&
          (await filesAt(call, id, file)).filter(
            ({ reverted }, _, all) => !reverted || all.every((one) => one.reverted),
          );
        const one = hunk === undefined ? undefined : { index: hunk - 1, version: files?.[0]?.version ?? '-' };
        const result = await call('changes.revert', {
          id,
          fileIds: files?.map((chosen) => chosen.id),
          hunk: one,
          confirmed: yes,
        });
        return outcome(
          result,
          describeRevert(result, (revertId) => `Reverted. To undo: crewdeck changes undo ${revertId}`),
        );
      }),
    );
  changes
    .command('reverts')
    .description('list the latest reverts')
    .action(
      onHub(async (call) => {
        const reverts = await call('changes.reverts', {});
        const rows = reverts.map(({ id, undone, createdAt, files }) => ({
          id,
          when: formatTime(createdAt),
          state: undone ? 'undone' : 'reverted',
          files: files.join(' '),
        }));
        return [reverts, table(rows, 'No reverts.')];
      }),
    );
  changes
    .command('undo <revert>')
    .description('undo a revert')
    .action(
      onHub(async (call, _, revertId: string) => {
        const result = await call('changes.undo', { revertId });
        return outcome(
          result,
          describeRevert(result, () => 'Put back:'),
        );
      }),
    );
  onFiles('commit', 'commit pending changes, and only those, to the current branch')
    .option('-m, --message <message>', "by default from the turn's prompt")
    .action(
      onHub(async (call, { file, message }: { file?: string[]; message?: string }, id: string) => {
        const result = await call('changes.commit', { id, fileIds: await idsAt(call, id, file), message });
        return outcome(result, describeCommit(result));
      }),
    );
  for (const [name, own] of [
    ['claim', true],
    ['disown', false],
  ] as const) {
    changes
      .command(`${name} <id> <paths...>`)
      .description(`say that uncertain files are ${own ? '' : 'not '}this ChangeSet's work`)
      .action(
        onHub(async (call, _, id: string, paths: string[]) => {
          const files = await filesAt(call, id, paths);
          const uncertain = files.filter(({ attribution }) => attribution === 'uncertain');
          return [
            await call('changes.claim', {
              fileIds: (uncertain.length > 0 ? uncertain : files).map((file) => file.id),
              own,
            }),
            '',
          ];
        }),
      );
  }
  changes
    .command('comment <id> <path> <line> <text>')
    .description('send the agent a comment on a line of its change')
    .action(
      onHub(async (call, _, id: string, path: string, line: string, text: string) => {
        const [{ sessionId }, files] = await Promise.all([call('changes.get', { id }), filesAt(call, id, [path])]);
        const comment = { fileId: files.at(-1)?.id ?? 0, side: 'after', line: wholeNumber(line), text } as const;
        const sent = await call('changes.comment', { sessionId, comments: [comment] });
        return [sent, sent.messageId];
      }),
    );
  changes
    .command('publish')
    .description('push the current commit to a new branch and open a pull request with gh')
    .option('--folder <folder>', "a folder's name or path", '.')
    .option('--branch <name>', "by default from the latest commit's subject")
    .option('--title <title>', "by default the latest commit's subject")
    .option('--body <text>', "the pull request's description")
    .action(
      onHub(async (call, options: { folder: string; branch?: string; title?: string; body?: string }) => {
        const folder = (await findFolder(call, options.folder)).id;
        const draft = await call('changes.draftPublish', { folder });
        const [branch, title] = [options.branch ?? draft.branch, options.title ?? draft.commits[0]?.subject];
        if (!branch || !title) throw new Refusal('conflict', draft.obstacle ?? 'title: the commit has no subject.');
        const opened = await call('changes.publish', { folder, branch, title, body: options.body });
        return [opened, opened.url];
      }),
    );
}
