import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { cliOf } from '../../tests/support/cli.ts';
import { numbered, openWorkshop } from '../../tests/support/workshop.ts';

const edit = (path, line, to) => ({ edit: path, from: `line ${line}\n`, to: `${to}\n` });

test('each line leads to the turn that wrote it, across the edits of others and a rename', async () => {
  const shop = await openWorkshop({ old: numbered(6) });
  const [a, b] = [await shop.agent('A'), await shop.agent('B')];
  const first = await shop.work(a, edit('old', 2, 'a one\na two'), edit('old', 6, 'a three'));
  shop.world.write({ old: `by the user\n${shop.world.read('old').replace('a three', 'rewritten')}` });
  await shop.work(b, { run: 'mv old new' });
  const second = await shop.work(b, edit('new', 4, 'b one'));
  const { lines, spans, changeSets } = await shop.call('changes.blame', { folder: 'shop', path: 'new' });
  expect(
    spans.map(({ start, count, changeSetId }) => [lines.slice(start - 1, start - 1 + count), changeSetId]),
  ).toEqual([
    [['a one', 'a two'], first.id],
    [['b one'], second.id],
  ]);
  expect(changeSets.map(({ turnId }) => turnId)).toEqual([first.turnId, second.turnId]);
  await expect(shop.call('changes.blame', { folder: 'shop', path: '../.gitconfig' })).rejects.toThrow(
    'outside the folder',
  );
});

test('line comments reach the agent as one message, and viewed marks are kept', async () => {
  const shop = await openWorkshop({ a: numbered(3) });
  const id = await shop.agent('A');
  const fileId = (await shop.work(id, edit('a', 2, 'é two'))).files[0].id;
  const comments = [
    { fileId, side: 'after', line: 2, text: 'Spell it out.' },
    { fileId, side: 'before', line: 2, text: 'Why did this go?' },
  ];
  const { messageId } = await shop.call('changes.comment', { sessionId: id, summary: 'Nearly.', comments });
  expect((await shop.result(messageId)).reply).toBe(
    'Review comments on your changes.\n\nNearly.\n\na, line 2:\n> é two\n\nSpell it out.\n\na, line 2 before your change:\n> line 2\n\nWhy did this go?',
  );
  await shop.call('changes.view', { fileIds: [fileId], viewed: true });
  expect((await shop.changesOf(id)).files[0].viewed).toBe(true);
});

test('a ChangeSet outlives its session', async () => {
  const shop = await openWorkshop();
  const id = await shop.agent('A');
  const set = await shop.work(id, { write: 'a', text: 'a' });
  await shop.call('session.delete', { id });
  await shop.revert(set.id);
  expect(shop.exists('a')).toBe(false);
});

test('the changes commands list, diff, revert, undo and commit', async () => {
  const shop = await openWorkshop({ 'a b.txt': numbered(30), 'crlf.txt': 'x\r\n', moved: 'm\n' });
  const { world } = shop;
  const { json, run } = cliOf(world);
  const session = await shop.agent('A');
  await shop.work(session, edit('a b.txt', 1, 'first'), edit('a b.txt', 30, 'last'), {
    run: "printf 'y\\r\\n' >> crlf.txt; mv moved there; printf new > é",
  });
  const [{ id, sessionId, files }] = await json('changes', 'list', '--session', session);
  expect([sessionId, files[0].path]).toEqual([session, 'a b.txt']);
  const { stdout: diff } = await run(['changes', 'diff', id]);

  expect(await run(['changes', 'revert', id])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/crlf\.txt[\s\S]*--yes/),
  });
  const { revertId } = await json('changes', 'revert', id, '--yes');
  expect(shop.status()).toEqual([]);
  execFileSync('git', ['apply', '--check'], { cwd: world.folder, env: world.env, input: diff, stdio: 'pipe' });
  await json('changes', 'undo', revertId);

  await json('changes', 'revert', id, '--file', 'a b.txt', '--hunk', '2');
  expect((await run(['changes', 'blame', 'a b.txt'])).stdout).toMatch(new RegExp(`^${id} A +1  first\n +2  line 2`));
  await json('changes', 'recover', id, 'crlf.txt', '--to', '../saved');
  expect(world.read('../saved')).toBe('x\r\n');
  expect((await run(['changes', 'commit', session, '-m', 'All of it'])).stdout).toContain('to main');
  expect([shop.status(), (await run(['changes', 'show', id])).stdout]).toEqual([
    [],
    expect.stringMatching(/renamed from moved/),
  ]);
  expect(await run(['changes', 'commit', id])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('nothing to commit'),
  });
});
