import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import WebSocket from 'ws';
import { openDeck } from '../../../tests/support/deck.ts';
import { isAlive } from '../../../tests/support/processes.ts';
import { openViewer } from '../../../tests/support/terminal.ts';
import { TERMINAL_PATH } from '../../contract/index.ts';

async function openTerminal() {
  const deck = await openDeck();
  const { id } = await deck.call('terminal.open', { folder: 'shop' });
  return { deck, id, viewer: await openViewer(deck.hub, id) };
}

test('viewers share one PTY: its size, its scrollback and its answers', async () => {
  const { deck, id, viewer } = await openTerminal();
  viewer.send({ type: 'size', cols: 61, rows: 17 });
  viewer.type('seq 1 100; echo "$PWD $TERM $(stty size) é$((6*7))"; printf "\\e[?25l"; read -s\r');
  await viewer.sees(/é42/);
  const { text } = await deck.call('terminal.read', { id });
  expect(text).toContain(`100\n${deck.world.folder} xterm-256color 17 61 é42`);
  await viewer.sees(/\[\?25l/);

  const second = await openViewer(deck.hub, id);
  expect(second.frames).toMatchObject([{ type: 'screen', cols: 61, rows: 17 }]);
  expect(second.text).toMatch(/\n1\r\n2\r\n.*\[\?25l/s);
  const unchanged = await openViewer(deck.hub, id, second.position);
  expect(unchanged.frames).toEqual([{ type: 'size', cols: 61, rows: 17 }]);
  second.send({ type: 'size', cols: 90, rows: 20 });
  await viewer.until(() => viewer.frames.at(-1).cols === 90);

  second.type('\rprintf "\\e[5;9H\\e[6n"; read -sd R at; echo "at $(tr -dc 0-9 <<<"$at")"; exit 3\r');
  await viewer.sees(/at 59/);
  await expect
    .poll(() => deck.call('terminal.list', {}))
    .toMatchObject([{ title: 'shop', running: false, exitCode: 3 }]);
  await expect(deck.call('terminal.type', { id, text: 'x' })).rejects.toThrow('has ended');
  expect((await openViewer(deck.hub, id)).text).toContain('at 59');
});

test('a flood waits for its viewer, leaves a stalled one behind, and a large paste arrives whole', async () => {
  const { deck, id, viewer } = await openTerminal();
  viewer.draws = false;
  viewer.type('head -c 3000000 /dev/zero | tr "\\0" x; echo; echo end$((1+1))\r');
  await viewer.until(() => viewer.position > 100_000);
  const quick = await openViewer(deck.hub, id);
  await quick.sees(/end2/);
  expect(viewer.position).toBeLessThan(2_200_000);
  viewer.draws = true;
  viewer.draw();
  await viewer.sees(/end2/);
  expect(viewer.frames.map(({ type }) => type)).toEqual(['screen', 'screen']);

  quick.socket.close();
  viewer.draws = false;
  const before = viewer.position;
  viewer.type('head -c 1000000 /dev/zero | tr "\\0" y; touch flooded\r');
  await expect.poll(() => existsSync(deck.world.path('flooded')), { timeout: 20_000 }).toBe(true);
  expect(viewer.position - before).toBeLessThan(140_000);

  viewer.draws = true;
  viewer.draw();
  viewer.type('echo go$((1+1)); wc -l\r');
  await viewer.sees(/go2/);
  await deck.call('terminal.type', { id, text: `${`${'z'.repeat(99)}\r`.repeat(3000)}\x04` });
  await viewer.sees(/3000\r\n/);
});

test('nothing started in a terminal outlives it, its folder or the hub', async () => {
  const deck = await openDeck();
  async function start(folder) {
    const { id } = await deck.call('terminal.open', { folder });
    const viewer = await openViewer(deck.hub, id);
    viewer.type(`trap '' HUP; (setsid sleep 600 & echo "pids $$ $PPID $!."); sleep 600\r`);
    const pids = (await viewer.sees(/pids (\d+) (\d+) (\d+)\./)).slice(1).map(Number);
    return { id, alive: () => pids.filter(isAlive).length, closed: once(viewer.socket, 'close') };
  }
  deck.world.write({ 'inner/file': '' });
  await deck.call('folder.add', { path: deck.world.path('inner') });
  const [first, second, third] = await Promise.all(['shop', 'inner', 'shop'].map(start));
  await Promise.all([deck.call('terminal.close', { id: first.id }), deck.call('folder.remove', { folder: 'inner' })]);
  await Promise.all([first.closed, second.closed]);
  await expect.poll(() => [first, second, third].map(({ alive }) => alive())).toEqual([0, 0, 3]);
  await deck.close();
  expect(third.alive()).toBe(0);
});

test("only the user reaches a terminal, and an agent's command does not inherit it", async () => {
  const { deck, id, viewer } = await openTerminal();
  const refusal = async (path, headers) =>
    (await once(new WebSocket(deck.hub.url.replace('http', 'ws') + TERMINAL_PATH + path, { headers }), 'error'))[0]
      .message;
  const authorization = `Bearer ${deck.hub.token}`;
  expect(await refusal(id, {})).toContain('401');
  expect(await refusal(id, { authorization, origin: 'http://localhost:5173' })).toContain('403');
  expect(await refusal('y_none', { authorization })).toContain('404');
  viewer.send({ type: 'size', cols: 0, rows: 1e9 });
  expect((await once(viewer.socket, 'close'))[0]).toBe(1008);

  // The hub runs in this process, so this child has what any of its children would.
  expect(execFileSync('sh', ['-c', 'ls -l /dev/fd/'], { encoding: 'utf8' })).not.toContain('ptmx');

  rmSync(deck.world.folder, { recursive: true });
  await expect(deck.call('terminal.open', { folder: 'shop' })).rejects.toThrow('is not there any more');
});
