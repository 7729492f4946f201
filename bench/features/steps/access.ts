import { once } from 'node:events';
import { createServer } from 'node:http';
import { readAddress } from '../../../src/server/address.ts';
import type { Steps } from './index.ts';

/** A server on loopback that takes any request. */
export async function startReceiver(body = '') {
  const server = createServer((request, response) => request.resume().on('end', () => response.end(body)));
  await once(server.unref().listen(0, '127.0.0.1'), 'listening');
  return { server, url: `http://127.0.0.1:${server.address().port}/` };
}

export const access: Steps = async ({ step, command }, { hub: { call }, size }) => {
  await step('auth.link', {}, 'open --no-open');
  const { code } = await step('auth.pair', {}, 'pair');
  await step('auth.redeem', { code, name: 'Phone' });
  await step('device.list', {}, 'device list');
  await step('device.rename', { device: 'Phone', name: 'Tablet' }, 'device rename Phone Tablet');
  await step('device.revoke', { device: 'Tablet' }, 'device revoke Tablet');
  for (let at = 0; at < size.others; at++) await call('token.create', { name: `Token ${at}` });
  await step('token.create', { name: 'CI' }, 'token new CI');
  await step('token.list', {}, 'token list');
  await step('token.revoke', { token: 'CI' }, 'token revoke CI');
  await command('mcp', { firstLine: true, input: '{"jsonrpc":"2.0","id":1,"method":"tools/list"}\n' });
};

export const notifications: Steps = async ({ step }) => {
  const { url } = await startReceiver();
  const { id } = await step('channel.addWebhook', { url }, `notify add ${url}`);
  await step('channel.addBrowser', { name: 'Browser' });
  await step('channel.pushKey', {});
  await step('channel.update', { id, kinds: ['card'] }, `notify set ${id} --on card`);
  await step('channel.test', { id }, `notify test ${id}`);
  await step('channel.list', {}, 'notify list');
  await step('channel.remove', { id }, `notify remove ${id}`);
};

/** Comes last, as the hub has a new token afterwards. */
export const restart: Steps = async ({ step, command }, { hub, world }) => {
  await command('backup ../backup', { once: true });
  await command('restore ../backup', { once: true });
  const { token } = readAddress(world.dataDir);
  hub.address.token = token;
  const done = () => (readAddress(world.dataDir)?.token ?? token) !== token;
  await step('hub.restart', {}, undefined, { once: true, done });
};
