import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { openDeck } from '../../../tests/support/deck.ts';
import { isAlive } from '../../../tests/support/processes.ts';
import { untilFile } from '../../../tests/support/steps.ts';
import { allowCommands, answers, quiet, received, spawn, tool } from '../../../tests/support/team.ts';
import { limits } from '../../contract/index.ts';

const plainTask = (command, more = {}) => tool('task_spawn', { command, outsideSandbox: true, ...more });
const printed = async (deck, id) => {
  await deck.until(() => deck.board().tasks.find((task) => task.id === id)?.outputChars);
  return (await deck.call('task.output', { id })).text;
};

test('the exit code and tail are posted once, the log is live and bounded, and no change is claimed', async () => {
  const deck = await openDeck();
  await allowCommands(deck);
  const id = await deck.agent();
  const command = `echo "key=$ANTHROPIC_API_KEY$OPENAI_API_KEY"; echo x > made; cat; ${untilFile('go').run}; seq 400000; printf '\\033[31mred'; exit 3`;
  const [{ taskId }] = await answers(deck, id, [plainTask(command)]);
  expect(await printed(deck, taskId)).toBe('key=\n');
  expect(await answers(deck, id, [tool('task_output', { taskId })])).toEqual([
    { status: 'running', exitCode: null, output: 'key=' },
  ]);
  deck.world.write({ go: '' });
  await quiet(deck);
  expect(await received(deck, id)).toEqual([
    ['hub', expect.stringMatching(/exited with code 3[\s\S]*400000\nred\n```$/)],
  ]);
  const { text, from, next } = await deck.call('task.output', { id: taskId });
  expect([text.length, next - from]).toEqual([limits.taskLogChars, limits.taskLogChars]);
  expect(await deck.call('task.output', { id: taskId, from: next - 3 })).toEqual({ text: 'red', from: next - 3, next });
  expect((await deck.call('task.output', { id: taskId, from: next })).text).toBe('');
  expect(await deck.call('changes.list', { sessionId: id })).toEqual([]);
});

test('it passes the gate as a command does, with the sandbox that it will really have', async () => {
  const deck = await openDeck();
  const id = await deck.agent({ mode: 'chat' });
  expect(await answers(deck, id, [tool('task_spawn', { command: 'touch a' })])).toEqual([
    expect.stringContaining('chat mode'),
  ]);
  for (const [approval, outsideSandbox, sandbox] of [
    ['review', false, 'workspace'],
    ['instant', true, 'none'],
  ]) {
    await deck.call('session.update', { id, mode: 'act', approval });
    const answered = answers(deck, id, [tool('task_spawn', { command: 'touch a', outsideSandbox })]);
    const { id: approvalId, request } = await deck.nextApproval(id);
    expect(request.action).toEqual({ kind: 'command', command: 'touch a', cwd: deck.world.folder, sandbox });
    await deck.call('approval.deny', { id: approvalId, reason: 'not now' });
    expect(await answered).toEqual([expect.stringContaining('not now')]);
  }
  expect(await deck.call('task.list', {})).toEqual([]);
});

test('in the sandbox it runs unasked in instant, writes only to the folder, and leaves nothing there', async () => {
  const deck = await openDeck();
  const { world } = deck;
  const id = await deck.agent({ approval: 'instant' });
  const before = readdirSync(world.folder);
  const targets = ['inside', '../outside', '.claude/settings.json', '.codex/config.toml'];
  const command = `for f in ${targets.join(' ')}; do (mkdir -p $(dirname $f) && : > $f) 2>/dev/null && echo -n "$f "; done`;
  const [{ taskId }] = await answers(deck, id, [tool('task_spawn', { command: `echo "$(${command})"; sleep 600` })]);
  expect(await printed(deck, taskId)).toBe('inside \n');
  expect(await deck.call('task.stop', { id: taskId })).toMatchObject({ status: 'stopped', sandboxed: true });
  await quiet(deck);
  expect(await received(deck, id)).toEqual([['hub', expect.stringContaining('stopped by the user')]]);
  expect(readdirSync(world.folder).sort()).toEqual([...before, 'inside'].sort());
});

test.each([false, true])(
  'a server can be reached from outside only with outsideSandbox (%s), and the agent is told',
  async (outsideSandbox) => {
    const deck = await openDeck();
    await allowCommands(deck);
    const id = await deck.agent();
    deck.world.write({
      'serve.cjs':
        "require('http').createServer((_, r) => r.end('hi')).listen(0, '127.0.0.1', function () { process.stdout.write(String(this.address().port)) })",
    });
    const [{ taskId, detail }] = await answers(deck, id, [
      tool('task_spawn', { command: 'node serve.cjs', service: true, outsideSandbox }),
    ]);
    const port = Number(await printed(deck, taskId));
    const isolated = !outsideSandbox && process.platform === 'linux';
    expect(detail.includes('network of its own')).toBe(isolated);
    // The test holds the same port on its own side, which is free only if the server's is another network's.
    const own = createServer().listen(port, '127.0.0.1');
    onTestFinished(() => void own.close());
    expect(
      await once(own, 'listening').then(
        () => 'free',
        ({ code }) => code,
      ),
    ).toBe(isolated ? 'free' : 'EADDRINUSE');
  },
);

test('task_stop and shutdown leave no process, and only a task that was waited on wakes its session', async () => {
  let deck = await openDeck();
  await allowCommands(deck);
  const [id, other] = [await deck.agent(), await deck.agent()];
  const brood = `a=$(setsid sleep 600 >/dev/null 2>&1 & echo $!); trap '' TERM; sleep 600 & echo $a $! $$; wait`;
  const ids = (await answers(deck, id, [plainTask(brood), plainTask(brood), plainTask(brood, { service: true })])).map(
    ({ taskId }) => taskId,
  );
  const pids = await Promise.all(ids.map(async (taskId) => (await printed(deck, taskId)).split(' ').map(Number)));
  const stop = [tool('task_stop', { taskId: ids[0] })];
  expect(await answers(deck, other, stop)).toEqual([expect.stringContaining("another agent's")]);
  expect(await answers(deck, id, stop)).toMatchObject([{ status: 'stopped' }]);
  expect(pids.map((own) => own.filter(isAlive).length)).toEqual([0, 3, 3]);
  await deck.close();
  expect(pids.flat().filter(isAlive)).toEqual([]);
  deck = await openDeck({ world: deck.world });
  await quiet(deck);
  expect(await received(deck, id)).toEqual([['hub', expect.stringMatching(`${ids[1]}.*went down`)]]);
});

test('a subagent is not done while it waits on a task, and is while only a service runs', async () => {
  const deck = await openDeck();
  await allowCommands(deck);
  const id = await deck.agent();
  await deck.turn(id, [
    spawn('child', [plainTask('sleep 600', { service: true }), plainTask('echo built'), { say: 'waiting' }]),
  ]);
  await quiet(deck);
  expect(await received(deck, id)).toEqual([['result', expect.stringContaining('exited with code 0')]]);
});
