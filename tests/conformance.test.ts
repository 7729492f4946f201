import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { Processes } from '../src/providers/index.ts';
import { type FakeReply, heldReply } from './fake-model/index.ts';
import { processesOf } from './support/processes.ts';
import { addGemini, CLAUDE, CODEX, GEMINI, realAgent } from './support/real.ts';
import { filesOf, held, openWorkshop } from './support/workshop.ts';

const SCRIPTED = { name: 'Scripted', provider: 'scripted' };
const PATIENCE = 30_000;

/** What a model would answer, as a script. */
const scriptOf = (replies: FakeReply[]) =>
  replies.flatMap(({ think, say, calls = [] }) => [
    ...(think ? [{ think }] : []),
    ...(say ? [{ say }] : []),
    ...calls.map((call) => ('crewdeck' in call ? { call: call.crewdeck, input: call.input } : call)),
  ]);

describe.each([SCRIPTED, CLAUDE, CODEX, GEMINI])('$name', (program) => {
  const hasModel = program !== SCRIPTED;

  async function open(settings = {}) {
    const shop = await openWorkshop({ 'a.txt': 'one\n\n\n\ntwo\n' });
    if (program === GEMINI) await addGemini(shop);
    const [everyCommand] = await shop.call('rule.list', {});
    if (!('approval' in settings)) await shop.call('rule.remove', { id: everyCommand.id });
    const agent = await realAgent(shop, program, settings);
    const prompt = (...replies: FakeReply[]) =>
      hasModel ? agent.prompt(...replies) : shop.send(agent.id, scriptOf(replies));
    return {
      ...agent,
      shop,
      world: shop.world,
      prompt,
      play: async (...replies: FakeReply[]) => shop.result(await prompt(...replies)),
      async answer(verb: 'allow' | 'deny', more = {}) {
        const { id, request } = await shop.nextApproval(agent.id);
        await shop.call(`approval.${verb}`, { id, ...more });
        return request;
      },
      /** A script repeats what it is told. */
      heard: async (words: string) =>
        hasModel ? shop.world.model.saw(words) : JSON.stringify(await shop.items(agent.id)).includes(words),
      files: () => readdirSync(shop.world.folder).filter((name) => !name.startsWith('.')),
    };
  }

  test('each mode holds: chat and plan change nothing, and review asks first', async () => {
    const { shop, world, id, prompt, play, answer, heard, files, tools } = await open({ mode: 'chat' });
    const write = { calls: [{ write: world.path('b.txt'), text: 'b\n' }] };

    await play(write);
    await play({ calls: [{ run: 'touch c' }] });
    await play({ calls: [{ crewdeck: 'changes_claim', input: { mine: ['x'] } }] });
    expect(files()).toEqual(['a.txt']);
    expect((await tools()).at(-1)).toMatchObject({
      name: 'Crewdeck',
      title: expect.stringMatching(/^changes claim \(mine: \W*x/),
      status: 'done',
      output: expect.stringContaining('stillUncertain'),
    });

    await shop.call('session.update', { id, mode: 'plan' });
    await play(write, { calls: [{ run: 'touch c' }] });
    const vague = { calls: [{ plan: 'Do it all' }] };
    const precise = [{ calls: [{ plan: 'Write b' }] }, write, { say: 'Written.' }];
    let message = await prompt(vague, ...precise);
    expect(await answer('deny', { reason: 'Too vague' })).toEqual({
      type: 'plan',
      plan: expect.stringContaining('Do it all'),
    });
    // A script ends at a denial.
    if (!hasModel) message = await prompt(...precise);
    expect(await answer('allow')).toEqual({ type: 'plan', plan: expect.stringContaining('Write b') });
    expect(await heard('Too vague')).toBe(true);
    const asked = await shop.nextApproval(id);
    expect(asked.request.action.edits).toMatchObject([
      { path: world.path('b.txt'), op: 'add', patch: expect.stringContaining('+b') },
    ]);
    expect(files()).toEqual(['a.txt']);
    await shop.call('approval.allow', { id: asked.id });
    expect(await shop.result(message)).toEqual({ status: 'completed', reply: 'Written.', failure: null });
    expect([world.read('b.txt'), (await shop.call('session.get', { id })).mode]).toEqual(['b\n', 'act']);

    const denied = play({ calls: [{ read: world.path('a.txt') }] }, { calls: [{ run: 'touch c' }] });
    expect((await answer('deny', { reason: 'Not now' })).action).toMatchObject({ command: 'touch c' });
    expect((await denied).status).toBe('completed');
    expect((await tools()).slice(-2)).toMatchObject([{ status: 'done' }, { status: 'denied' }]);
    expect([await heard('Not now'), files()]).toEqual([true, ['a.txt', 'b.txt']]);
  });

  test("in instant it waits for a rival's file, and its ChangeSet holds its own work alone", async () => {
    const { shop, world, id, play } = await open({ approval: 'instant' });
    const rival = await shop.agent('Rival');
    await shop.send(rival, [{ edit: 'a.txt', from: 'one', to: '1' }, held('true', 'go')]);
    await shop.started(rival);
    const turn = play(
      { calls: [{ edit: world.path('a.txt'), from: 'two', to: '2' }] },
      { calls: [{ run: 'echo made > made' }] },
    );
    await shop.sessionWhere(id, ({ hold }) => hold?.text === 'Waiting for a.txt, held by "Rival"');
    expect(world.read('a.txt')).toBe('1\n\n\n\ntwo\n');
    shop.release('go');
    expect((await turn).status).toBe('completed');
    expect(world.read('a.txt')).toBe('1\n\n\n\n2\n');
    const set = await shop.changesOf(id);
    expect(filesOf(set)).toEqual(['a.txt update declared', 'made add inferred']);
    await shop.revert(set.id);
    expect([world.read('a.txt'), shop.exists('made')]).toEqual(['1\n\n\n\ntwo\n', false]);
  });

  test('it streams, stops, outlives kill -9 with its memory, and leaves no process', async () => {
    const { shop, world, id, prompt, play } = await open({ approval: 'instant' });
    const sleep = `sleep ${randomInt(1e6, 1e9)}`;
    const sleepers = () =>
      execFileSync('ps', ['-Aww', '-o', 'command='], { encoding: 'utf8' })
        .split('\n')
        .filter((command) => command === sleep).length;
    const streamed = shop.until(() =>
      shop.transcript(id).items.some(({ text, streaming }) => streaming && text.includes('Counting')),
    );

    await play({ think: 'Let me see.', say: 'Remember the milk.' });
    expect((await shop.items(id)).slice(1, 3)).toMatchObject([
      { type: 'thinking', text: expect.stringContaining('Let me see.') },
      { type: 'text', text: 'Remember the milk.', streaming: false },
    ]);

    const stopped = await prompt({ calls: [{ run: `setsid ${sleep} & ${sleep}` }] });
    await vi.waitUntil(() => sleepers() === 2, PATIENCE);
    await shop.call('session.stop', { id });
    expect((await shop.result(stopped)).status).toBe('stopped');
    await vi.waitUntil(() => sleepers() === 0, PATIENCE);

    const killed = await (hasModel
      ? prompt({ say: heldReply('Counting').say })
      : shop.send(id, [{ say: 'Counting on and on', everyMs: 20 }, { crash: 'Killed' }]));
    await streamed;
    await Processes.of(world.dataDir).kill();
    expect((await shop.result(killed)).status).toBe('interrupted');

    expect(await play({ say: 'Back.' })).toMatchObject({ status: 'completed', reply: 'Back.' });
    if (hasModel) expect(world.model.requests.at(-1).raw).toContain('Remember the milk.');
    expect((await shop.items(id)).filter(({ level }) => level === 'warning')).toEqual([]);
    await shop.close();
    await vi.waitUntil(async () => (await processesOf(world)).length === 0, PATIENCE);
  });
});
