import { prose } from '../scene.ts';
import { until } from '../timer.ts';
import type { Steps } from './index.ts';

export const teams: Steps = async ({ step, command }, { hub: { call }, size, agent, play }) => {
  const [lead, mate] = [await agent('lead'), await agent('mate')];
  for (const { id, title } of await call('session.list', {}))
    if (title.startsWith('agent ')) await call('team.add', { id, teamOf: lead });
  await step('team.add', { id: mate, teamOf: lead }, `team add ${mate} ${lead}`);
  await command('team list');

  const send = (message: string) => ({
    call: 'agent_send',
    input: { targetChatId: mate, message, expectReport: false },
  });
  for (let at = 0; at < size.others; at++) await play(lead, [send(prose[at % prose.length])]);
  const relays = await step('relay.list', { sessionId: mate, limit: 200 }, `relay list ${mate} --limit 200`);
  await step('relay.chain', { id: relays.at(-1).id }, `relay chain ${relays.at(-1).id}`);
  await command('team edges');
  await step('subchat.start', { id: mate, name: 'Helper', prompt: 'Hello' }, `team subchat ${mate} Helper Hello`);

  await play(lead, [{ call: 'task_spawn', input: { command: 'cat dom.d.ts; echo Ready; sleep 600', service: true } }]);
  const [{ id }] = await step('task.list', {}, 'task list');
  await until(async () => (await call('task.output', { id })).text.endsWith('Ready\n'));
  await step('task.output', { id }, `task log ${id}`);
  await step('task.stop', { id }, `task stop ${id}`);
  await step('team.leave', { id: lead }, `team leave ${lead}`, { what: 'the lead' });

  const [note, text] = [{ folder: 'shop', topic: 'plan' }, prose.join('\n').repeat(Math.ceil(size.others / 40))];
  await step('note.save', { ...note, base: '', text }, ['note', 'write', 'plan', text]);
  await step('note.append', { ...note, text: 'More' }, 'note append plan More');
  await step('note.get', note, 'note show plan');
  await step('note.list', {}, 'note list');
  await step('note.remove', note, 'note remove plan');
};
