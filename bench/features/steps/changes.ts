import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ChangeSet } from '../../../src/contract/index.ts';
import type { Scene } from '../scene.ts';
import { until } from '../timer.ts';
import type { Steps, Way } from './index.ts';

/** Reads, reverts, puts back and commits a ChangeSet. */
export async function review({ step }: Way, { id, files }: ChangeSet, what: string) {
  const [fileId, manner] = [files[0].id, { what }];
  await step('changes.get', { id }, `changes show ${id}`, manner);
  await step('changes.hunks', { fileId }, undefined, manner);
  await step('changes.diff', { id }, `changes diff ${id}`, manner);
  await step('changes.view', { fileIds: files.map((file) => file.id), viewed: true }, undefined, manner);
  const { revertId } = await step('changes.revert', { id, confirmed: true }, `changes revert ${id} --yes`, manner);
  await step('changes.undo', { revertId }, `changes undo ${revertId}`, manner);
  await step('changes.draftCommit', { id }, undefined, manner);
  await step('changes.commit', { id, message: 'Seen' }, `changes commit ${id} -m Seen`, manner);
}

/** A command that writes `count` files into a new directory. */
export const writing = (count: number, directory: string) =>
  `mkdir ${directory} && for i in $(seq ${count}); do echo ${directory} $i > ${directory}/$i; done`;

/** A command that adds a line to `count` of the repository's files. */
export const touching = (count: number) =>
  `git ls-files '*/*' | head -${count} | while read f; do echo '// again' >> "$f"; done`;

/** Runs `work` while a command of another agent runs, which makes the files that it changes uncertain. */
export async function overlapped({ agent, play, world }: Scene, work: () => Promise<unknown>) {
  const rival = await agent('rival');
  const flag = join(world.base, rival);
  const turn = play(rival, [{ run: `touch ${flag}.began; until [ -e ${flag}.go ]; do sleep 0.02; done` }]);
  await until(() => existsSync(`${flag}.began`));
  await work();
  writeFileSync(`${flag}.go`, '');
  await turn;
}

export const changes: Steps = async (way, scene) => {
  const { step, command } = way;
  const { hub, world, size, long, wide, agent, play } = scene;
  const author = await agent('author');
  for (let at = 0; at < size.others; at++) await play(author, [{ write: `notes/${at}.md`, text: `Note ${at}\n` }]);
  await step('changes.list', {}, 'changes list');
  await step('changes.summaries', {});
  await step('changes.storage', {}, 'changes storage');
  await step('changes.diff', { id: author }, `changes diff ${author}`, { what: 'all of a session' });

  const [path, fileId] = ['dom.d.ts', long.files[0].id];
  await step('changes.blame', { folder: 'shop', path }, `changes blame ${path}`);
  await step('changes.content', { fileId, side: 'after' });
  await step('changes.recover', { id: long.id, path }, `changes recover ${long.id} ${path} --to ../old`, {
    once: true,
  });
  const comments = [{ fileId, side: 'after', line: 1, text: 'Why' }] as const;
  const comment = { sessionId: long.sessionId, comments };
  await hub.call('message.wait', {
    id: (await step('changes.comment', comment, `changes comment ${long.id} ${path} 1 Why`)).messageId,
  });
  await review(way, long, 'the long diff');
  await review(way, wide, 'the wide diff');
  await step('changes.reverts', {}, 'changes reverts');
  await command(`changes commit ${author}`, { what: 'all of a session', once: true });

  await overlapped(scene, () => play(author, [{ run: writing(size.files, 'contested') }]));
  const [{ id, files }] = await hub.call('changes.list', { sessionId: author, limit: 1 });
  for (const [verb, some] of Object.entries({ claim: files.slice(1), disown: files.slice(0, 1) })) {
    const input = { fileIds: some.map((file) => file.id), own: verb === 'claim' };
    await step('changes.claim', input, ['changes', verb, id, ...some.map((file) => file.path)], { what: verb });
  }

  // The push is real, to a repository beside this one. A script stands in for `gh`, which would need GitHub.
  const remote = join(world.base, 'origin.git');
  world.git('clone', '--bare', '.', remote);
  world.git('remote', 'add', '--fetch', 'origin', remote);
  await hub.call('changes.commit', { id, message: 'Contested' });
  writeFileSync(join(world.base, 'shims/gh'), '#!/bin/sh\necho https://github.example/shop/pull/1\n', { mode: 0o755 });
  await step('changes.draftPublish', { folder: 'shop' });
  await step('changes.publish', { folder: 'shop', branch: 'seen', title: 'Seen' }, 'changes publish --branch seen');
};
