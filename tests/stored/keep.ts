import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import Database from 'better-sqlite3';
import manifest from '../../package.json' with { type: 'json' };
import { cliOf } from '../support/cli.ts';
import { serve } from '../support/serve.ts';
import { connectUser } from '../support/user.ts';
import { checkout, createWorld } from '../support/world.ts';
import { countRows, type Kept } from './open.ts';

const archive = join(checkout, `tests/stored/${manifest.version}.tar.gz`);
if (existsSync(archive)) throw new Error(`${archive} is there already, and a release's data is never written again.`);
const world = await createWorld();
const cli = cliOf(world);

/** The demo's story, and most of what the demo lacks. Gives an API token. */
async function fill(): Promise<string> {
  const demo = cli.start(['demo', '--no-open', '--json'], { CREWDECK_DATA_DIR: '' });
  const { dataDir } = JSON.parse((await once(createInterface(demo.stdout), 'line'))[0]);
  const user = await connectUser(JSON.parse(readFileSync(join(dataDir, 'hub.json'), 'utf8')));
  const { call } = user;
  await user.until(() => user.board().approvals.some(({ request }) => request.yes === 'Release'));
  await call('folder.add', { path: world.folder });
  await call('provider.add', { id: 'kept', kind: 'scripted', env: { KEPT: 'sealed value' } });
  const { id } = await call('session.create', {
    folder: 'shop',
    provider: 'kept',
    approval: 'instant',
    title: '库存 café',
  });
  const file = await call('attachment.add', {
    sessionId: id,
    name: 'a.bin',
    mediaType: 'application/octet-stream',
    base64: 'AP8Q',
  });
  const steps = [
    { write: 'a.txt', text: 'kept\n' },
    { call: 'write_report', input: { title: 'Kept', markdown: '# Kept' } },
  ];
  await user.result(await user.send(id, steps, { attachmentIds: [file.id] }));
  await call('changes.revert', { id: (await call('changes.list', { sessionId: id }))[0].id, confirmed: true });
  await call('connection.add', { name: 'orders', url: 'postgres://shop@127.0.0.1:1/orders', password: 'sealed' });
  await call('connection.grant', { connection: 'orders', sessionId: id });
  await call('channel.addBrowser', { name: 'Laptop' });
  await call('layout.save', { name: 'Review', state: '{}' });
  await call('workflow.save', { name: 'Twice', steps: (await call('workflow.list', {}))[0].steps });
  await call('channel.pushKey', {});
  await call('preview.add', { folder: 'shop', address: 'localhost:1' });
  new Database(world.path('shop.db')).exec('create table items (name)').close();
  await call('connection.add', { name: 'local', url: `sqlite:${world.path('shop.db')}` });
  await call('database.read', { connection: 'local', client: 'kept', sql: 'select * from items' });
  for (const kind of ['repeat', 'orchestrator']) {
    const [{ id }] = await call(`${kind}.list`, {});
    await call(`${kind}.update`, { id, paused: false });
    await call(`${kind}.run`, { id });
  }
  await call('session.fork', { id });
  await call('budget.set', { scope: 'day', usd: 0.01 });
  await call('settings.update', { keepDays: 3650 });
  const { token } = await call('token.create', { name: 'kept' });
  await call('pause.set', { paused: true });
  await user.send(id, 'Still waiting.');
  await cli.json('backup', world.dataDir, '--data-dir', dataDir);
  user.close();
  demo.kill();
  await once(demo, 'exit');
  return token;
}

/** Every stored thing, as the API gives it. */
async function readEverything(call): Promise<Kept['replies']> {
  const replies = [];
  async function read(name: string, input = {}) {
    replies.push({ name, input, reply: await call(name, input) });
    return replies.at(-1).reply;
  }
  for (const name of [
    'settings.get',
    'rule.list',
    'layout.list',
    'workflow.list',
    'connection.grants',
    'channel.list',
    'changes.reverts',
    'approval.list',
  ])
    await read(name);
  for (const { id } of await read('session.list', { workers: true })) {
    await read('session.transcript', { id, limit: 1000 });
    for (const name of ['message.list', 'relay.list']) await read(name, { sessionId: id });
  }
  for (const { files } of await read('changes.list'))
    for (const { id } of files) await read('changes.hunks', { fileId: id });
  for (const { id: project } of await read('project.list'))
    for (const { id } of await read('card.list', { project })) await read('card.get', { id });
  for (const { id } of await read('report.list')) await read('report.get', { id });
  for (const { folderId: folder, topic } of await read('note.list')) await read('note.get', { folder, topic });
  for (const { id } of await read('task.list')) await read('task.output', { id });
  for (const { id } of await call('repeat.list', {})) await read('repeat.history', { id });
  for (const { id } of await call('orchestrator.list', {})) await read('orchestrator.timeline', { id });
  for (const name of ['preview.list', 'channel.pushKey']) await read(name);
  await read('statement.list', { connection: 'local' });
  await read('search.query', { query: '库存' });
  return replies;
}

const token = await fill();
// This start settles the turns that were running in the backup.
const hub = await serve(world);
const user = await connectUser(hub);
const replies = await readEverything(user.call);
user.close();
await hub.stop();
const kept: Kept = { at: Date.now(), token, rows: countRows(world.dataDir), replies };
writeFileSync(join(world.dataDir, 'kept.json'), JSON.stringify(kept));
execFileSync('tar', ['czf', archive, '--exclude=.gitignore', '.'], { cwd: world.dataDir });
world.dispose();
console.log(`Wrote ${archive}`, kept.rows);
