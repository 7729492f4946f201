import { expect, test, vi } from 'vitest';
import { forever } from '../../../tests/support/steps.ts';
import { openWorkshop } from '../../../tests/support/workshop.ts';
import * as local from '../../folders/local-host.ts';

test('where the disk ignores letter case, two spellings of a file are one lock', async () => {
  // A test cannot mount a disk that ignores case, so the host says that it has one.
  const { localHost } = local;
  vi.spyOn(local, 'localHost').mockImplementation((...args) => ({
    ...localHost(...args),
    ignoresCase: async () => true,
  }));
  const shop = await openWorkshop();
  const [a, b] = [await shop.agent('A'), await shop.agent('B')];
  await shop.send(a, [{ write: 'Docs/Caf\u00e9.md', text: 'a' }, forever]);
  await shop.until(() => shop.board().changeSets[0]);
  await shop.send(b, [{ write: 'docs/CAFE\u0301.md', text: 'b' }]);
  const { hold } = await shop.sessionWhere(b, (session) => session.hold?.gate === 'file');
  expect(hold.text).toBe('Waiting for docs/CAFE\u0301.md, held by "A"');
});
