import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { heldReply } from '../../tests/fake-model/index.ts';
import { BUNDLED_CLAUDE } from '../../tests/support/claude.ts';
import { cliOf } from '../../tests/support/cli.ts';
import { openDeck } from '../../tests/support/deck.ts';
import { outside } from '../../tests/support/outside.ts';

const WORDS = ['apricot', 'bramble', 'cobnut', 'damson', 'elderberry', 'feijoa', 'guava'];
/** What the fake model reports for one request. */
const REQUEST_TOKENS = 110;

async function open() {
  const deck = await openDeck();
  const { model } = deck.world;
  const lastSent = () => model.requests.at(-1).raw;
  return {
    deck,
    model,
    lastSent,
    /** Runs a turn, and gives the words that its last request held. */
    async knows(id: string, text: string) {
      expect(await deck.turn(id, text)).toMatchObject({ status: 'completed' });
      return WORDS.filter((word) => lastSent().includes(word));
    },
    messageId: async (id: string, text: string) => (await deck.items(id)).find((item) => item.text === text).messageId,
    tokens: async (id: string) => (await deck.call('session.get', { id })).tokens,
  };
}

test.each(['claude', 'codex'])(
  'a %s conversation is imported, continued, rewound, forked and resumed in a terminal',
  async (provider) => {
    const { deck, model, lastSent, knows, messageId, tokens } = await open();
    const path = join(deck.world.home, "it's a $(shop)");
    mkdirSync(path);
    const user = outside(deck.world, path);
    if (provider === 'claude') await deck.call('provider.update', { id: provider, command: BUNDLED_CLAUDE });
    model.on(
      'apricot',
      { think: 'Hm.', calls: [{ run: 'echo ripe' }, { write: join(path, 'a.txt'), text: 'jam\n' }] },
      { say: 'Picked.' },
    );
    const nativeId = await user[provider]('apricot');
    await user[provider]('bramble', nativeId);

    expect(await deck.call('history.list', { provider })).toEqual({
      conversations: [{ providerId: provider, id: nativeId, title: 'apricot', path, updatedAt: expect.any(Number) }],
      problems: [],
    });
    const { id, ...imported } = await cliOf(deck.world).json('history', 'import', nativeId);
    expect(imported).toMatchObject({ title: 'apricot', tokens: 0, state: 'idle', recent: 'OK.' });
    expect(await deck.items(id)).toMatchObject([
      { type: 'message', text: 'apricot', steered: false },
      { type: 'thinking', text: 'Hm.' },
      { type: 'tool', title: 'echo ripe', kind: 'command', output: expect.stringMatching(/^ripe/), status: 'done' },
      { type: 'tool', title: 'a.txt', edits: [{ patch: expect.stringContaining('+jam') }], status: 'done' },
      { type: 'text', text: 'Picked.' },
      { type: 'message', text: 'bramble' },
      { type: 'text', text: 'OK.' },
      { type: 'notice' },
    ]);

    expect(await knows(id, 'cobnut')).toEqual(['apricot', 'bramble', 'cobnut']);
    expect(lastSent()).toContain('You are running inside Crewdeck');
    expect(await tokens(id)).toBe(REQUEST_TOKENS);
    expect(await cliOf(deck.world).json('history', 'list', '--provider', provider)).toEqual([]);

    // The fork is made while the original has its process, and its calls still pass the gate.
    const fork = await deck.call('session.fork', { id });
    model.on('damson', { calls: [{ write: join(path, 'b.txt'), text: 'no\n' }] });
    const forked = knows(fork.id, 'damson');
    await deck.call('approval.deny', { id: (await deck.nextApproval(fork.id)).id });
    expect(await forked).toEqual(['apricot', 'bramble', 'cobnut', 'damson']);
    expect(lastSent()).not.toContain('You are taking over');
    expect(await tokens(fork.id)).toBe(2 * REQUEST_TOKENS);

    const rewound = await deck.call('session.rewind', { id, messageId: await messageId(id, 'bramble') });
    expect(await knows(id, 'elderberry')).toEqual(['apricot', 'elderberry']);
    expect(lastSent()).not.toContain('You are taking over');
    expect(lastSent()).toContain('You are running inside Crewdeck');
    expect(await tokens(id)).toBe(2 * REQUEST_TOKENS);

    const { command } = await deck.call('session.terminal', { id });
    // The same command, made to run one turn and to need no terminal.
    const once =
      provider === 'claude'
        ? `${command} -p feijoa`
        : `${command.replace(/ (resume \S+) (.*)/, ' exec --skip-git-repo-check $2 $1')} feijoa`;
    await outside(deck.world).run('/bin/sh', ['-c', once], { CLAUDE_CONFIG_DIR: undefined, CODEX_HOME: undefined });
    expect(WORDS.filter((word) => lastSent().includes(word))).toEqual(['apricot', 'elderberry', 'feijoa']);
    const spent = await tokens(id);
    expect(await knows(id, 'damson')).toEqual(['apricot', 'damson', 'elderberry', 'feijoa']);
    expect(await tokens(id)).toBe(spent + REQUEST_TOKENS);

    await deck.call('session.update', { id: rewound.keptAs, archived: false });
    expect(await knows(rewound.keptAs, 'guava')).toEqual(['apricot', 'bramble', 'cobnut', 'guava']);
    expect(await tokens(rewound.keptAs)).toBe(REQUEST_TOKENS);
  },
  120_000,
);

test.each([
  ['claude', 'codex'],
  ['codex', 'claude'],
])(
  '%s rewinds to a stopped turn from behind a compaction, and hands over to %s',
  async (provider, other) => {
    const { deck, model, lastSent, knows, messageId } = await open();
    const id = await deck.agent({ provider });
    model.on('apricot', heldReply('Half'));
    await deck.send(id, 'apricot');
    await deck.until(() => deck.transcript(id).items.some(({ text }) => text === 'Half'));
    await deck.call('session.stop', { id });
    await deck.turn(id, 'bramble');
    await deck.turn(id, '/compact');
    await deck.turn(id, 'cobnut');
    for (const text of ['cobnut', 'bramble']) {
      await deck.call('session.rewind', { id, messageId: await messageId(id, text) });
      expect((await deck.items(id)).at(-1).text).not.toContain('gets a summary');
    }
    expect(await knows(id, 'damson')).toEqual(['apricot', 'damson']);
    expect(lastSent()).not.toContain('You are taking over');

    const next = await deck.call('session.handOver', { id, provider: other });
    expect(await knows(next.id, 'elderberry')).toEqual(['apricot', 'damson', 'elderberry']);
    expect(model.requests.at(-1).path).toContain(other === 'codex' ? '/responses' : '/messages');
    await deck.turn(next.id, 'feijoa');
    expect(lastSent().split('You are taking over')).toHaveLength(2);
  },
  120_000,
);

test("a provider's own CLAUDE_CONFIG_DIR is read, and a lost folder or conversation is no dead end", async () => {
  const { deck, lastSent, knows } = await open();
  const [path, config] = ['gone', 'work-claude'].map((name) => join(deck.world.home, name));
  const env = { CLAUDE_CONFIG_DIR: config };
  mkdirSync(path);
  const user = outside(deck.world, path);
  const nativeId = await user.claude('apricot', undefined, env);
  await user.claude('/compact', nativeId, env);
  rmSync(path, { recursive: true });
  await deck.call('provider.add', { id: 'work', kind: 'claude', env });
  await deck.call('provider.update', { id: 'codex', command: join(path, 'codex') });

  expect(await deck.call('history.list', {})).toMatchObject({
    conversations: [{ providerId: 'work', id: nativeId }],
    problems: [{ providerId: 'codex', text: expect.stringContaining('was not found') }],
  });
  await expect(deck.call('history.import', { provider: 'claude', id: nativeId })).rejects.toThrow(
    'no such conversation',
  );
  await expect(deck.call('history.import', { provider: 'work', id: nativeId })).rejects.toThrow('which is gone');
  const bring = () => deck.call('history.import', { provider: 'work', id: nativeId, folder: 'shop' });
  const { id } = await bring();
  expect((await bring()).id).toBe(id);
  expect((await deck.items(id)).map(({ type, text }) => (type === 'message' ? text : type))).toEqual([
    'compaction',
    '/compact',
    'notice',
    'notice',
  ]);
  await deck.turn(id, 'bramble');
  expect(lastSent()).toContain('continued from a previous conversation');

  await deck.call('session.stop', { id });
  rmSync(join(config, 'projects'), { recursive: true });
  const fork = await deck.call('session.fork', { id });
  expect((await deck.items(fork.id)).at(-1).text).toContain('work could not copy the conversation');
  expect(await knows(fork.id, 'cobnut')).toEqual(['bramble', 'cobnut']);
}, 120_000);
