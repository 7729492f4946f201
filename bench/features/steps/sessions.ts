import { forever } from '../../../tests/support/steps.ts';
import { prose, times } from '../scene.ts';
import { until } from '../timer.ts';
import type { Steps } from './index.ts';

export const search: Steps = async ({ step }) => {
  await step('search.query', { query: 'option argum' }, 'search option argum');
  await step('search.query', { query: 'the', limit: 200 }, 'search the --limit 200', { what: 'a common word' });
};

export const sessions: Steps = async ({ step, command }, { hub: { call }, world, size, chat, agent }) => {
  const { sessions: all } = await step('board.get', {}, 'status');
  const ids = all.map(({ id }) => id);
  await step('board.arrange', { sessionIds: ids }, ['session', 'arrange', ...ids]);
  await step('session.list', {}, 'session list');
  await step('session.get', { id: chat }, `session show ${chat}`);
  await step('session.transcript', { id: chat }, `session log ${chat}`);
  await command(`session messages ${chat}`);
  await command('events', { firstLine: true });
  await command('run Hello --provider scripted');

  const { messageId } = await step('session.send', { id: chat, text: 'Hello' }, `session send ${chat} Hello`);
  await step('message.wait', { id: messageId });
  await step('session.update', { id: chat, title: 'Chat' }, `session set ${chat} --title Chat`);
  await step('session.update', { id: chat, onBoard: false }, `session stow ${chat}`, { what: 'stow' });
  await step('session.update', { id: chat, onBoard: true }, `session attach ${chat}`, { what: 'attach' });
  await step('session.update', { id: chat, archived: true }, `session archive ${chat}`, { what: 'archive' });
  await step('session.update', { id: chat, archived: false }, `session restore ${chat}`, { what: 'restore' });

  const spending = JSON.stringify([{ say: 'Seen.' }, { usage: { input: 900, output: 100, costUsd: 0.01 } }]);
  const sent = await step('session.broadcast', { text: spending }, ['session', 'broadcast', spending]);
  for (const { messageId: id } of sent) await call('message.wait', { id });

  const { id } = await step(
    'session.create',
    { folder: 'shop', provider: 'scripted' },
    'session new --provider scripted',
  );
  const file = {
    name: 'dom.next',
    mediaType: 'text/plain',
    base64: Buffer.from(world.read('dom.next')).toString('base64'),
  };
  await step('attachment.read', { id: (await step('attachment.add', { sessionId: id, ...file })).id });
  await command(`session send ${id} Hello --wait --attach dom.next`, { what: 'with a file' });

  const busy = await agent('busy', { prompt: JSON.stringify([forever]) });
  await until(async () => (await call('session.get', { id: busy })).turn);
  for (const text of times(size.others, (at) => prose[at % prose.length]))
    await call('session.send', { id: busy, text });
  const [first, second] = await step('message.list', { sessionId: busy }, `message list ${busy}`);
  await step('message.edit', { id: first.id, text: 'Other' }, `message edit ${first.id} Other`);
  await step('message.withdraw', { id: first.id }, `message withdraw ${first.id}`);
  await step('message.steer', { id: second.id }, `message steer ${second.id}`);
  await step('session.stop', { id: busy }, `session stop ${busy}`);
  await step('session.continue', { id: busy }, `session continue ${busy}`);
  await call('session.delete', { id: busy });
};

export const inbox: Steps = async ({ step }, { hub: { call }, size, agent }) => {
  // Each has a turn that waits for its answer.
  const askers = Math.min(size.others, 50);
  await call('provider.update', { id: 'scripted', concurrency: 200 });
  const ids = [];
  for (let at = 0; at < askers; at++) ids.push(await agent(`asker ${at}`, { prompt: '[{"ask":"Why?"}]' }));
  await until(async () => (await call('approval.list', {})).length === askers);
  const [first, second] = await step('approval.list', {}, 'approval list');
  await step('approval.allow', { id: first.id, answers: [['So']] }, `approval allow ${first.id} --answer So`);
  await step('approval.deny', { id: second.id }, `approval deny ${second.id}`);
  for (const id of ids) await call('session.delete', { id });

  const rule = (prefix: string) => ({ folder: 'shop', grant: { kind: 'command', prefix } }) as const;
  for (let at = 0; at < size.others; at++) await call('rule.add', rule(`make${at}`));
  const { id } = await step('rule.add', rule('make'), 'rule add --folder shop --command make');
  await step('rule.list', {}, 'rule list');
  await step('rule.remove', { id }, `rule remove ${id}`);
};
