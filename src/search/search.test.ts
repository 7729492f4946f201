import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openDeck } from '../../tests/support/deck.ts';

const searcher =
  (deck) =>
  async (query, more = {}) =>
    (await deck.call('search.query', { query, ...more })).map(({ excerpt }) =>
      excerpt.map((part, place) => (place % 2 ? `[${part}]` : part)).join(''),
    );

test('a query is taken as people type it', async () => {
  const deck = await openDeck();
  const said = [
    'Edited src/api/order-lines.ts and user_id',
    'The column is NOT NULL',
    'null is not wanted',
    '数据库连接失败了',
    'データベースに接続できません',
    '데이터베이스에 연결',
    'Café crème',
    'git push --force',
    '\x1b[31mFAILED\x1b[0m twice',
    'हिन्दी भाषा',
  ];
  deck.world.write({ 'scenes.json': JSON.stringify([{ steps: said.map((say) => ({ say })) }]) });
  await deck.call('provider.add', { id: 'scenes', kind: 'scripted', command: deck.world.path('scenes.json') });
  await deck.turn(await deck.agent({ provider: 'scenes' }), 'go');
  const search = searcher(deck);

  for (const [query, found] of Object.entries({
    'api/order-lines.ts': ['Edited src/[api/order-lines.ts] and user_id'],
    'api\\order-lines': ['Edited src/[api/order-lines].ts and user_id'],
    'lines/order': [],
    user_id: ['Edited src/api/order-lines.ts and [user_id]'],
    'NOT NULL': ['[null] is [not] wanted', 'The column is [NOT] [NULL]'],
    '"not null"': ['The column is [NOT NULL]'],
    '“not null”': ['The column is [NOT NULL]'],
    '"column null': ['The [column] is NOT [NULL]'],
    'column AND null': ['The [column] is NOT [NULL]'],
    'wanted OR push': ['git [push] --force', 'null is not [wanted]'],
    colu: ['The [column] is NOT NULL'],
    'colu ': [],
    连接: ['数据库[连接]失败了'],
    库: ['数据[库]连接失败了'],
    接连: [],
    ﾃﾞｰﾀﾍﾞｰｽ: ['[データベース]に接続できません'],
    데이터베이스: ['[데이터베이스]에 연결'],
    'CAFE cre\u0300me': ['[Café] [crème]'],
    '--force': ['git push --[force]'],
    failed: ['[FAILED] twice'],
    भाषा: ['हिन्दी [भाषा]'],
    'text: (push* ^': [],
    '* -> ""': [],
  })) {
    expect(await search(query), query).toEqual(found);
  }

  const typed = fc.string({
    unit: fc.constantFrom(...'"“*^:(){}+-\'\0 a库\ud800', ' OR ', ' AND ', ' NOT ', 'NEAR(', 'null'),
  });
  await fc.assert(
    fc.asyncProperty(typed, async (query) => Array.isArray(await search(query))),
    { seed: 1, numRuns: 150 },
  );
});

test('every kind is found at its place, and the index follows edits, deletions and a restart', async () => {
  const first = await openDeck();
  const id = await first.agent({ title: 'Zebra keeper' });
  await first.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
  await first.turn(id, [
    { run: "seq 4000; printf 'zeb%s\\n' ra" },
    { call: 'write_report', input: { title: 'Stripes', markdown: 'On the zebra.' } },
  ]);
  await first.call('project.create', { name: 'Zoo', folder: 'shop', provider: 'scripted' });
  const card = await first.call('card.add', {
    project: 'Zoo',
    title: 'Feed',
    description: 'the zebra',
    blocked: 'Later.',
  });
  const note = await first.call('note.append', { folder: 'shop', topic: 'diet', text: 'A zebra eats grass.' });
  const run = (await first.items(id)).find(({ kind }) => kind === 'command');
  await first.close();

  const deck = await openDeck({ world: first.world });
  const hits = await deck.call('search.query', { query: 'zebra' });
  expect(hits.slice(0, 4)).toMatchObject([
    { kind: 'session', id, title: 'Zebra keeper', within: 'shop' },
    { kind: 'card', id: card.id, title: 'Feed', within: 'Zoo', excerpt: ['the ', 'zebra', ''] },
    { kind: 'note', id: note.folderId, topic: 'diet' },
    { kind: 'report', title: 'Stripes' },
  ]);
  expect(hits.find(({ n }) => n === run.n)).toMatchObject({
    id,
    excerpt: [expect.stringMatching(/4000 $/), 'zebra', ''],
  });
  const search = searcher(deck);
  expect(await search('zebra', { kind: 'transcript', limit: 1 })).toHaveLength(1);

  await deck.call('card.update', { id: card.id, description: 'the okapi' });
  await deck.call('session.delete', { id });
  await deck.call('note.remove', { folder: 'shop', topic: 'diet' });
  expect(await search('zebra')).toEqual(['On the [zebra].']);
  expect(await search('okapi')).toEqual(['the [okapi]']);
});

test("after a rewind a reused number has its new words, and the session's own hits come before its archived copy's", async () => {
  const deck = await openDeck();
  const id = await deck.agent({ title: 'Jam' });
  const places = async (query, limit = 10) =>
    (await deck.call('search.query', { query, limit, kind: 'transcript' })).map((hit) => [hit.id, hit.n]);
  await deck.turn(id, 'apricot');
  const messageId = await deck.send(id, 'bramble');
  await deck.result(messageId);
  const [kept, cut] = [await places('apricot'), await places('bramble')];

  const { keptAs } = await deck.call('session.rewind', { id, messageId });
  expect(await places('bramble')).toEqual(cut.map(([, n]) => [keptAs, n]));
  expect(await places('"rewound to here"')).toEqual([cut.at(-1)]);
  expect(await places('apricot', 1)).toEqual([kept[0]]);
});
