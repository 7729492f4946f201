import { expect, onTestFinished, test, vi } from 'vitest';
import { worldForTest } from '../../../tests/support/deck.ts';
import { localHost } from '../../folders/index.ts';
import { Snapshots } from '../snapshots/snapshots.ts';
import { Timeline } from './timeline.ts';

test('what a command writes between a scan and the look at a declared file is found once', async () => {
  const { folder, dataDir, env, write, path } = await worldForTest();
  const snapshots = new Snapshots(localHost(dataDir, env), folder);
  onTestFinished(() => snapshots.discard());
  const found = [];
  const timeline = new Timeline(
    () => snapshots,
    ({ changes }) => found.push(...changes.map(({ change }) => `${change.before.data} to ${change.after.data}`)),
  );
  const version = (text) => ({ data: Buffer.from(text), mode: 0o100644 });
  const command = { owner: 'web', root: folder };

  const ended = timeline.announce(path('a'), version('0'));
  write({ a: '1' });
  await timeline.scan(folder, { opens: command });
  ended(version('1'));
  const compare = snapshots.compare.bind(snapshots);
  vi.spyOn(snapshots, 'compare').mockImplementationOnce((from, to) => {
    write({ a: '2' });
    return compare(from, to);
  });
  await timeline.scan(folder);
  write({ a: '3' });
  await timeline.scan(folder, { closes: command });
  expect(found).toEqual(['1 to 2', '2 to 3']);
});
