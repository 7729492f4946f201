import { symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fakeClock } from '../../../tests/support/clock.ts';
import { forever } from '../../../tests/support/steps.ts';
import { filesOf, held, numbered, openWorkshop } from '../../../tests/support/workshop.ts';
import { Locks } from '../locks.ts';

const edit = (path, line, to) => ({ edit: path, from: `line ${line}\n`, to: `${to}\n` });
const pause = { ask: 'Go on?' };

/** A holds `foo` until `goOn` is called. */
async function whileHeld(options) {
  const shop = await openWorkshop({ foo: numbered(20), bar: numbered(20), 'sub/x': '' }, options);
  const [a, b] = [await shop.agent('A'), await shop.agent('B')];
  const message = await shop.send(a, [edit('foo', 1, 'by A'), pause]);
  const { id } = await shop.nextApproval(a);
  const goOn = () => shop.call('approval.allow', { id, answers: [['yes']] }).then(() => shop.result(message));
  return { shop, a, b, goOn, waits: (who) => shop.sessionWhere(who, ({ hold }) => hold?.gate === 'file') };
}

test('a second turn waits for a held file, shown with the file and the holder, and then writes', async () => {
  const { shop, b, goOn, waits } = await whileHeld();
  const message = await shop.send(b, [edit('bar', 1, 'free'), edit('foo', 20, 'by B')]);
  expect(await waits(b)).toMatchObject({ state: 'queued', hold: { text: 'Waiting for foo, held by "A"' } });
  expect(shop.world.read('foo')).not.toContain('by B');
  await goOn();
  await shop.result(message);
  expect(shop.world.read('foo')).toBe(numbered(20).replace('line 1\n', 'by A\n').replace('line 20', 'by B'));
});

test('after 90 s the call is refused with a reason that names the holder', async () => {
  const clock = fakeClock();
  const { shop, b, waits } = await whileHeld({ clock });
  const message = await shop.send(b, [edit('foo', 20, 'by B')]);
  await waits(b);
  clock.advance(89_999);
  expect((await shop.call('session.get', { id: b })).state).toBe('queued');
  clock.advance(1);
  expect((await shop.result(message)).reply).toContain(
    'foo is held by the agent "A", whose turn had not ended after 90 s',
  );
  expect(shop.world.read('foo')).not.toContain('by B');
});

test('two spellings of a file are one lock: a symlink, and a nested folder', async () => {
  const { shop, b, waits } = await whileHeld();
  symlinkSync('../foo', shop.world.path('sub/link'));
  await shop.send(b, [edit('sub/link', 20, 'by B')]);
  await waits(b);

  await shop.call('folder.add', { path: shop.world.path('sub') });
  const [outer, inner] = [await shop.agent('outer'), await shop.agent('inner', { folder: 'sub' })];
  await shop.send(outer, [{ write: 'sub/new', text: 'o' }, pause]);
  await shop.nextApproval(outer);
  await shop.send(inner, [{ write: 'new', text: 'i' }]);
  expect((await waits(inner)).hold.text).toBe('Waiting for new, held by "outer"');
});

test('a cycle of waits is broken at once', async () => {
  const shop = await openWorkshop({ foo: numbered(20), bar: numbered(20) }, { clock: fakeClock() });
  const [a, b] = [await shop.agent('A'), await shop.agent('B')];
  const ofB = await shop.send(b, [edit('bar', 1, 'by B'), pause, edit('foo', 20, 'by B')]);
  const question = await shop.nextApproval(b);
  const ofA = await shop.send(a, [edit('foo', 1, 'by A'), edit('bar', 20, 'by A')]);
  await shop.sessionWhere(a, ({ hold }) => hold);
  await shop.call('approval.allow', { id: question.id, answers: [['yes']] });
  expect((await shop.result(ofB)).reply).toContain('"A", which is waiting for a file that you hold');
  await shop.result(ofA);
  expect(shop.world.read('bar')).toContain('by A');
});

test('locks go with a stop, a crash and a denial', async () => {
  const shop = await openWorkshop({ foo: numbered(20) }, { clock: fakeClock() });
  const [stopped, crashed, denied, last] = [
    await shop.agent('stopped'),
    await shop.agent('crashed'),
    await shop.agent('denied', { approval: 'review' }),
    await shop.agent('last'),
  ];
  await shop.send(stopped, [edit('foo', 1, 'one'), { say: 'Held.' }, forever]);
  await shop.sessionWhere(stopped, ({ recent }) => recent === 'Held.');
  const crashing = await shop.send(crashed, [edit('foo', 5, 'five'), { crash: 'It died.' }]);
  await shop.sessionWhere(crashed, ({ hold }) => hold);
  await shop.call('session.stop', { id: stopped });
  await shop.result(crashing);
  await shop.send(denied, [edit('foo', 10, 'ten')]);
  const approval = await shop.nextApproval(denied);
  expect(filesOf(await shop.work(last, edit('foo', 15, 'fifteen')))).toEqual(['foo update declared']);
  await shop.call('approval.deny', { id: approval.id });
  expect(shop.world.read('foo').match(/^[a-z]+$/gm)).toEqual(['one', 'five', 'fifteen']);
});

test("a whole-file write over another's change is refused until the file has been read again", async () => {
  const shop = await openWorkshop({ foo: numbered(3), untouched: 'old' });
  const [a, b] = [await shop.agent('A'), await shop.agent('B')];
  await shop.turn(b, [{ read: 'foo' }]);
  await shop.turn(a, [edit('foo', 1, 'by A'), { write: 'new', text: 'by A' }]);
  const replace = (path) => ({ write: path, text: 'by B' });
  const refused = expect.stringMatching(/in a way that you have not seen.*Read the file again/);
  expect((await shop.turn(b, [replace('foo')])).reply).toContain('foo has been changed by the agent "A"');
  expect((await shop.turn(b, [edit('foo', 3, 'by B'), replace('foo')])).reply).toEqual(refused);
  expect((await shop.turn(b, [replace('new')])).reply).toEqual(refused);
  await shop.turn(b, [{ read: 'foo' }, replace('foo'), { run: 'cat new' }, replace('new'), replace('untouched')]);
  expect(['foo', 'new', 'untouched'].map(shop.world.read)).toEqual(['by B', 'by B', 'by B']);

  shop.world.write({ foo: "the user's" });
  expect((await shop.turn(b, [replace('foo')])).reply).toEqual(refused);
});

test.each([
  ['overwrites it', 'echo by B > foo', 'by B\n'],
  ['puts it back', 'git show HEAD:foo > foo', numbered(20)],
])('a command that writes a held file and %s is flagged, and both versions can be had', async (_, command, result) => {
  const shop = await openWorkshop({ foo: numbered(20) });
  const [a, b] = [await shop.agent('A'), await shop.agent('B')];
  const running = await shop.send(b, [{ run: `echo started; until [ -e ~/go ]; do sleep 0.02; done; ${command}` }]);
  await shop.started(b);
  await shop.send(a, [edit('foo', 1, 'by A'), pause]);
  await shop.until(() => shop.board().changeSets.length === 1);
  shop.release('go');
  await shop.result(running);
  const [ofA, ofB] = [await shop.changesOf(a), await shop.changesOf(b)];
  expect([ofA.counts.collided, ofB.counts.collided]).toEqual([1, 1]);
  const contentOf = async ({ files }) =>
    atob((await shop.call('changes.content', { fileId: files[0].id, side: 'after' })).base64);
  expect([await contentOf(ofA), await contentOf(ofB)]).toEqual([numbered(20).replace('line 1\n', 'by A\n'), result]);
});

test("a scan in the middle of a command's write to a held file leaves no half-written version", async () => {
  const shop = await openWorkshop({ foo: numbered(3), bar: '' });
  const [a, b, c] = [await shop.agent('A'), await shop.agent('B'), await shop.agent('C')];
  await shop.send(a, [edit('foo', 1, 'by A'), pause]);
  await shop.until(() => shop.board().changeSets.length === 1);
  const running = await shop.send(b, [{ run: `${held(': > foo', 'go').run}; echo by B > foo` }]);
  await shop.started(b);
  await shop.turn(c, [{ read: 'bar' }]);
  shop.release('go');
  await shop.result(running);
  const { files } = await shop.changesOf(b);
  expect(files).toMatchObject([{ path: 'foo', collided: true }]);
  expect(atob((await shop.call('changes.content', { fileId: files[0].id, side: 'after' })).base64)).toBe('by B\n');
});

test('under any requests, a file has one holder and nobody waits for ever', async () => {
  const request = fc.record({
    owner: fc.nat(3),
    keys: fc.uniqueArray(fc.constantFrom('a', 'b', 'c', 'd'), { maxLength: 2 }),
    ends: fc.boolean(),
  });
  const property = fc.asyncProperty(fc.array(request, { maxLength: 30, size: 'max' }), async (requests) => {
    const locks = new Locks();
    const owners = [0, 1, 2, 3].map((name) => ({ name, waiting: false, has: new Set() }));
    const end = (owner) => {
      owner.has.clear();
      locks.release(owner);
    };
    for (const { owner: index, keys, ends } of requests) {
      const owner = owners[index];
      if (owner.waiting) continue;
      owner.waiting = true;
      void locks.acquire(owner, keys).then(({ type }) => {
        owner.waiting = false;
        if (type === 'acquired') for (const key of keys) owner.has.add(key);
      });
      await null;
      if (ends && !owner.waiting) end(owner);
      await null;
      const held = owners.flatMap(({ has }) => [...has]);
      expect(new Set(held).size).toBe(held.length);
    }
    for (let round = 0; round < owners.length; round++) {
      for (const owner of owners.filter(({ waiting }) => !waiting)) end(owner);
      await null;
    }
    expect(owners.filter(({ waiting }) => waiting)).toEqual([]);
  });
  await fc.assert(property, { seed: 6, numRuns: 300 });
});
