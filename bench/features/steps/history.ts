import type { Steps } from './index.ts';

export const history: Steps = async ({ step }, { hub, size, chat: id }) => {
  const { call } = hub;
  await step('session.export', { id }, `session export ${id}`);
  await step('session.export', { id, format: 'json' }, `session export ${id} --format json`, { what: 'as JSON' });
  await step('session.summary', { id }, `session summary ${id}`);
  await step('session.fork', { id }, `session fork ${id}`);
  await call('provider.add', { id: 'other', kind: 'scripted' });
  await step('session.handOver', { id, provider: 'other' }, `session handover ${id} --provider other`);
  const { items } = await call('session.transcript', { id, before: size.items / 2 + 2 });
  const { messageId } = items.findLast(({ type }) => type === 'message');
  await step('session.rewind', { id, messageId }, `session rewind ${id} ${messageId}`);
  await step('session.delete', { id }, `session delete ${id} --yes`);

  const { id: claude } = await call('session.create', { folder: 'shop' });
  for (let turn = 0; turn < size.others; turn++) await hub.turn(claude, `Question ${turn}`);
  await step('session.commands', { id: claude }, `session commands ${claude}`);
  await step('session.fork', { id: claude }, `session fork ${claude}`, { what: "Claude Code's" });
  await step('session.terminal', { id: claude }, `session terminal ${claude}`);
  await call('session.delete', { id: claude });
  const [past] = (await step('history.list', { provider: 'claude' }, 'history list --provider claude')).conversations;
  await step('history.import', { provider: 'claude', id: past.id }, `history import ${past.id} --provider claude`);
};
