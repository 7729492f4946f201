import { until } from '../timer.ts';
import type { Steps } from './index.ts';

export const automation: Steps = async ({ step }, { hub: { call }, size }) => {
  const agent = { folder: 'shop', provider: 'scripted' };
  const schedule = { type: 'daily', value: '9am', tz: 'Europe/Berlin' } as const;
  const flags = '--provider scripted --daily 9am --tz Europe/Berlin';
  await step('schedule.preview', { schedule, count: size.others });
  await step('repeat.list', {}, 'repeat list');
  const { id } = await step(
    'repeat.add',
    { prompt: 'Hello', schedule, ...agent },
    `repeat add --prompt Hello ${flags}`,
  );
  const ended = () => until(async () => (await call('repeat.get', { id })).lastRun.status !== 'running');
  for (let run = 0; run < size.others; run++) await call('repeat.run', { id }).then(ended);
  await step('repeat.run', { id }, `repeat run ${id}`).then(ended);
  await step('repeat.get', { id }, `repeat show ${id}`);
  await step('repeat.history', { id, limit: 1000 }, `repeat history ${id} --limit 1000`);
  await step('repeat.next', { id, count: size.others }, `repeat next ${id} --count ${size.others}`);
  await step('repeat.update', { id, title: 'Daily' }, `repeat set ${id} --title Daily`);
  await step('repeat.update', { id, paused: true }, `repeat pause ${id}`, { what: 'pause' });
  await step('repeat.update', { id, paused: false }, `repeat resume ${id}`, { what: 'resume' });
  await step('repeat.delete', { id }, `repeat delete ${id}`);

  const watched = (await call('session.list', {})).flatMap((one) => (one.title.startsWith('agent ') ? one.id : []));
  const watching = watched.map((session) => `--watch ${session}`).join(' ');
  const [created, own] = [{ name: 'O', goal: 'Hello', schedule, watched, ...agent }, { id: 'O' }];
  await step('orchestrator.create', created, `orchestrator add --name O --goal Hello ${flags} ${watching}`);
  await step('orchestrator.run', own, 'orchestrator run O');
  await until(async () => (await call('orchestrator.timeline', own))[0]?.status === 'completed');
  await step('orchestrator.list', {}, 'orchestrator list');
  await step('orchestrator.get', own, 'orchestrator show O');
  await step('orchestrator.timeline', own, 'orchestrator timeline O');
  await step('orchestrator.dryRun', own, 'orchestrator dry-run O');
  await step('orchestrator.update', { ...own, goal: 'Other' }, 'orchestrator set O --goal Other');
  await step('orchestrator.update', { ...own, paused: true }, 'orchestrator pause O', { what: 'pause' });
  await step('orchestrator.update', { ...own, paused: false }, 'orchestrator resume O', { what: 'resume' });
  await step('orchestrator.delete', own, 'orchestrator delete O');
};

export const usage: Steps = async ({ step }, { hub, world }) => {
  await step('budget.set', { scope: 'day', usd: 1000 }, 'budget set --day --usd 1000');
  await step('budget.get', { scope: 'day' }, 'budget show --day');
  await step('budget.list', {}, 'budget list');
  await step('budget.reset', { scope: 'day' }, 'budget reset --day');
  await step('pause.set', { paused: true }, 'pause', { what: 'on' });
  await step('pause.set', { paused: false }, 'resume', { what: 'off' });
  await step('usage.report', {}, 'usage show');
  await step('usage.export', {}, 'usage export');

  const window = { 'used-percent': 25, 'window-minutes': 300, 'reset-at': Math.round(Date.now() / 1000) + 3600 };
  const headers = Object.entries(window).map(([name, value]) => [`x-codex-primary-${name}`, String(value)]);
  world.model.on('My windows', { say: 'OK.', headers: Object.fromEntries(headers) });
  await hub.turn((await hub.call('session.create', { folder: 'shop', provider: 'codex' })).id, 'My windows');
  await step('usage.windows', {}, 'usage windows');
};
