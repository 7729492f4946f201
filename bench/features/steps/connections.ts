import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { startBox } from '../../../tests/support/remote.ts';
import { type Scene, times } from '../scene.ts';
import { until } from '../timer.ts';
import { review, touching } from './changes.ts';
import type { Steps } from './index.ts';

/** A SQLite file with as many tables as the scene has reports, and ten rows for each of its chat's items. */
export function makeDatabase({ world, size }: Scene) {
  const path = join(world.base, 'shop.db');
  const tables = times(size.others, (at) => `create table t${at} (id integer primary key, name text)`);
  const rows = `with recursive n(i) as (select 1 union all select i + 1 from n limit ${size.items * 10})`;
  new Database(path).exec(`${tables.join(';')}; ${rows} insert into t0 select i, 'row ' || i from n`).close();
  return `sqlite:${path}`;
}

/** An SSH host with the scene's packages in a repository. */
export async function makeBox({ world, size }: Scene) {
  const box = await startBox({ 'dom.d.ts': world.read('dom.d.ts') });
  for (const name of size.packages) cpSync(world.path(name), join(box.disk, name), { recursive: true });
  box.git('add', '-A');
  box.git('-c', 'gc.auto=0', 'commit', '-qm', 'Packages');
  return box;
}

export const databases: Steps = async ({ step }, scene) => {
  const [url, connection, sessionId] = [makeDatabase(scene), 'db', scene.chat];
  const link = { connection, client: 'bench' };
  const [read, write] = ['select * from t0', "update t0 set name = 'new ' || id"];
  await step('connection.add', { name: 'db', url }, `connection add db ${url}`);
  await step('connection.update', { connection, url }, `connection set db --url ${url}`);
  await step('connection.test', { connection }, 'connection test db');
  await step('connection.list', {}, 'connection list');
  await step('connection.grant', { connection, sessionId }, `connection grant db ${sessionId}`);
  await step('connection.grants', {}, 'connection grants');
  await step('connection.revoke', { connection, sessionId }, `connection revoke db ${sessionId}`);
  await step('database.schema', { connection }, 'connection schema db');
  await step('database.write', { ...link, sql: write }, ['connection', 'query', 'db', write, '--write'], {
    what: 'change every row',
  });
  await step('database.export', { ...link, sql: read }, ['connection', 'export', 'db', read]);
  const { next } = await step('database.read', { ...link, sql: read, limit: 500 }, ['connection', 'query', 'db', read]);
  await step('database.next', { ...link, next }, undefined, { once: true });
  await step('database.status', link);
  const endless = 'with recursive n(i) as (select 1 union all select i + 1 from n) select count(*) from n';
  const running = scene.hub.call('database.read', { ...link, sql: endless }).catch(() => {});
  await step('statement.list', { connection }, 'connection history db');
  await step('database.cancel', link);
  await running;
  await step('database.close', link);
  await step('statement.clear', { connection }, 'connection history db --clear', { what: 'clear', empty: true });
  await step('connection.remove', { connection }, 'connection remove db');
};

export const remote: Steps = async (way, scene) => {
  const { step } = way;
  const { hub, size, agent, play } = scene;
  const box = await makeBox(scene);
  try {
    const [connection, folder, manner] = ['box', 'app', { what: 'over SSH' }];
    const { url, identityFile } = box.sshd;
    const { id } = await hub.call('connection.add', { name: connection, url, identityFile });
    const { fingerprint } = (await hub.call('connection.test', { connection })).key;
    await step('connection.trust', { connection, fingerprint }, `connection trust box --fingerprint ${fingerprint}`);
    await step('connection.test', { connection }, 'connection test box', manner);
    await step('folder.add', { connection, path: box.root }, `folder add box:${box.root}`, manner);
    await step('folder.files', { folder, query: 'optn' }, undefined, manner);
    await step('file.list', { folder, path: '' }, 'file list --folder app', manner);
    await step('file.read', { folder, path: 'dom.d.ts' }, 'file show dom.d.ts --folder app', manner);
    await hub.call('rule.add', { folder, grant: { kind: 'all_commands' } });
    const sessionId = await agent('remote', { folder });
    await play(sessionId, [{ run: touching(size.files) }]);
    await review(way, (await hub.call('changes.list', { sessionId }))[0], 'the wide diff, over SSH');
    await hub.call('session.delete', { id: sessionId });
    await hub.call('folder.remove', { folder });
    // The folder's checkpoints are removed from the host in the background, through this connection.
    const kept = join(box.sshd.home, '.crewdeck-remote', id, 'checkpoints');
    await until(() => readdirSync(kept).length === 0);
    await hub.call('connection.remove', { connection });
  } finally {
    box.close();
  }
};
