import { expect, test } from 'vitest';
import { worldForTest } from '../../../tests/support/deck.ts';
import { patchInCommand, previewPatch } from './patch.ts';

const wrap = (body) => `*** Begin Patch\n${body}\n*** End Patch`;

test('a preview names every file, and shows what an added one overwrites', async () => {
  const world = await worldForTest();
  world.write({ old: 'kept\n', gone: 'bye\n', twice: 'a\nx\nb\nx\n' });
  const body = [
    '*** Add File: old\n+new',
    '  *** Delete File: gone  ',
    '*** Update File: twice\n*** Move to: ../moved\n@@ b\n-x\n+y',
  ];
  expect(await previewPatch(`${wrap(body.join('\n'))}\n`, world.folder)).toEqual([
    { path: world.path('old'), op: 'update', patch: '@@ -1,1 +1,1 @@\n-kept\n+new\n', whole: true },
    { path: world.path('gone'), op: 'delete', patch: '@@ -1,1 +0,0 @@\n-bye\n' },
    {
      path: world.path('twice'),
      op: 'update',
      movedTo: world.path('../moved'),
      patch: '@@ -1,4 +1,4 @@\n a\n x\n b\n-x\n+y\n',
    },
  ]);
});

test('a command counts as a patch only if it does nothing else', () => {
  const command = (body, after = '') => `apply_patch <<'EOF'\n${wrap(body)}\nEOF${after}`;
  expect(patchInCommand(command('*** Delete File: a'))).toBe(wrap('*** Delete File: a'));
  expect(patchInCommand(command('*** Delete File: a', '\ntouch b'))).toBeUndefined();
  expect(patchInCommand(command('*** Delete File: a\nEOF\ntouch b'))).toBeUndefined();
});
