import { execFileSync } from 'node:child_process';
import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Snapshots } from '../src/changes/snapshots/snapshots.ts';
import { sessionTopic } from '../src/contract/index.ts';
import { localHost } from '../src/folders/index.ts';
import type { World } from '../tests/support/world.ts';
import { openHub } from './hub.ts';
import { median, now, type Row, timed } from './measure.ts';

const FILES = 50_000;
const RUNS = 9;

const nameOf = (index: number) => `pkg${index % 25}/dir${index % 1000}/file${index}.ts`;

async function fill(world: World) {
  world.write(
    Object.fromEntries(
      Array.from({ length: FILES }, (_, index) => [
        nameOf(index),
        `export const value${index} = ${index};\n`.repeat(30),
      ]),
    ),
  );
  // Git reads again any file that is as new as its index.
  await sleep(1100);
  for (const args of [['init'], ['add', '.'], ['-c', 'gc.auto=0', 'commit', '-qm', 'First'], ['gc', '-q']])
    world.git(...args);
}

/** What a tool without a warm index does for each checkpoint. */
function onFreshIndex({ folder, env, base }: World) {
  const index = join(base, 'fresh-index');
  rmSync(index, { force: true });
  for (const args of [['read-tree', 'HEAD'], ['add', '-A'], ['write-tree']])
    execFileSync('git', args, { cwd: folder, env: { ...env, GIT_INDEX_FILE: index } });
}

/** Checkpoints and recording in a repository of 50,000 files. */
export async function changes(world: World): Promise<Row[]> {
  await fill(world);
  let touched = 0;
  const withOneChanged = (work: () => unknown) =>
    median(() => {
      appendFileSync(world.path(nameOf(touched++)), '// changed\n');
      return timed(work);
    }, RUNS);
  const baseline = { name: 'fresh index', value: await withOneChanged(() => onFreshIndex(world)) };

  const snapshots = new Snapshots(localHost(join(world.base, 'private'), world.env), world.folder);
  const first = await timed(() => snapshots.take());
  await snapshots.prune([]);
  const warm = await withOneChanged(() => snapshots.take());

  const hub = await openHub(world);
  try {
    const { id } = await hub.call('session.create', { folder: 'shop', provider: 'scripted', approval: 'instant' });
    let [firstToken, began, recorded] = [0, 0, 0];
    await hub.onBoard((event) => {
      if (event.type === 'changeset.changed') recorded ||= now();
    });
    hub.live.subscribe(sessionTopic(id), (frame) => {
      const item = frame.type === 'event' && frame.event.type === 'item.changed' && frame.event.item;
      if (item?.type === 'text') firstToken ||= now();
      if (item?.type === 'tool' && item.name === 'Edit') began ||= now();
    });
    const sample = async (measure: (sent: number) => number) => {
      [firstToken, began, recorded] = [0, 0, 0];
      const sent = now();
      await hub.turn(
        id,
        JSON.stringify([{ say: 'Editing.' }, { edit: nameOf(touched++), from: 'export', to: '// edited\nexport' }]),
      );
      return measure(sent);
    };
    await sample(() => 0);
    await sleep(3000);
    return [
      { measure: 'checkpoint of 50,000 files with one changed, ms', value: warm, baseline, target: 0.2 },
      { measure: "that folder's first checkpoint, ms", value: first, baseline },
      {
        measure: 'a declared write there, from its call to its ChangeSet, ms',
        value: await median(() => sample(() => recorded - began), RUNS),
        baseline,
        target: 0.02,
      },
      {
        measure: 'message to first token there (scripted), ms',
        value: await median(() => sample((sent) => firstToken - sent), RUNS),
      },
    ];
  } finally {
    await hub.close();
  }
}
