import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { openCodex } from '../../../tests/support/codex.ts';

describe.each([null, 'gpt-5.5'])('with the model %s', (model) => {
  test('in review, a change asks once and then works, a read does not ask, and a denial says why', async () => {
    const { world, play, answer, tools } = await openCodex({ model });
    world.write({ 'a.txt': 'one\ntwo\nthree\n' });
    const turn = play(
      { calls: [{ read: world.path('a.txt') }] },
      { calls: [{ run: 'touch x' }] },
      { calls: [{ edit: world.path('a.txt'), from: 'two', to: '2' }] },
      { calls: [{ write: world.path('b.txt'), text: 'no\n' }] },
      { calls: [{ run: 'rm -f a.txt' }] },
      { calls: [{ run: 'touch ../out', outsideSandbox: true }] },
      { say: 'Done.' },
    );
    expect(await answer('allow')).toMatchObject({ action: { command: 'touch x', sandbox: 'workspace' } });
    expect(await answer('allow')).toMatchObject({
      title: 'a.txt',
      action: { edits: [{ op: 'update', patch: '@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n' }] },
    });
    await answer('deny', { reason: 'Use the other file' });
    expect(world.read('a.txt')).toBe('one\n2\nthree\n');
    await answer('allow');
    expect(await answer('allow')).toMatchObject({
      reason: 'It has to leave the sandbox.',
      action: { sandbox: 'none' },
    });
    expect(await turn).toMatchObject({ status: 'completed', reply: 'Done.' });
    expect(['x', 'b.txt', 'a.txt', '../out'].map((name) => existsSync(world.path(name)))).toEqual([
      true,
      false,
      false,
      true,
    ]);
    expect(world.model.saw('Use the other file')).toBe(true);
    expect((await tools()).map(({ status }) => status)).toEqual(['done', 'done', 'done', 'denied', 'done', 'done']);
    expect((await tools())[0].output).toBe('one\ntwo\nthree\n');
  });
});
