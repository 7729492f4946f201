import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { openKanban } from '../../tests/support/kanban.ts';
import { openWorkshop } from '../../tests/support/workshop.ts';
import { RUNNER_PATH } from '../contract/index.ts';
import { Peer } from './peer.ts';
import { hubAgent, hubLink, LINK_CHANNEL, PROTOCOL } from './protocol.ts';

// What needs no Temporal server; tests/fleet.test.ts has the rest.

const greeting = { runnerId: 'r1', name: 'one', pool: 'farm', slots: 1, cores: 1, home: '/h', privateDir: '/p' };

test('a runner of another protocol is told so, and one that joins can reach no session', async () => {
  const { call, hub, agent } = await openWorkshop();
  const { token } = await call('token.create', { name: 'farm', runner: true });
  const socket = new WebSocket(hub.url.replace('http', 'ws') + RUNNER_PATH, {
    headers: { authorization: `Bearer ${token}` },
  });
  onTestFinished(() => socket.terminate());
  await once(socket, 'open');
  const peer = new Peer(socket, () => {});
  const link = peer.open(LINK_CHANNEL, hubLink, {}, {});

  await expect(link.call('hello', { protocol: PROTOCOL + 1, version: '9.0.0', greeting: 'new' })).rejects.toThrow(
    /This runner is Crewdeck 9\.0\.0 .* Install the hub's version/,
  );
  await expect(link.call('beat', { load: 0, draining: false })).rejects.toThrow('Say hello first');
  expect(await call('machine.list', {})).toEqual([]);

  await link.call('hello', { protocol: PROTOCOL, version: '0.0.1', greeting });
  await link.call('beat', { load: 0.52, draining: false });
  expect(await call('machine.list', {})).toMatchObject([{ name: 'farm', machines: [{ version: '0.0.1', load: 0.5 }] }]);
  const stranger = peer.open(await agent('Mine'), hubAgent, {}, {});
  await expect(stranger.call('callTool', { name: 'agent_list' })).rejects.toThrow('This attempt is over');

  socket.send('not a frame');
  expect((await once(socket, 'close'))[0]).toBe(1008);
});

test('a pool needs a name that fits, a repository and commits', async () => {
  const { setProject } = await openKanban();
  await expect(setProject({ pool: 'my farm' })).rejects.toThrow('pool: must be up to 63 letters');
  await expect(setProject({ pool: 'farm', commit: false })).rejects.toThrow('needs finished cards to be committed');
  expect(await setProject({ pool: 'farm' })).toMatchObject({ pool: 'farm', commit: true });
  await expect(setProject({ commit: false })).rejects.toThrow('needs finished cards to be committed');

  const plain = await openWorkshop({}, { git: false });
  await expect(plain.call('project.create', { name: 'Q', folder: 'shop', pool: 'farm' })).rejects.toThrow(
    'needs a git repository',
  );
  expect(await plain.call('project.list', {})).toEqual([]);
});
