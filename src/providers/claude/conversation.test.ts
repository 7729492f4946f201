import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { heldReply } from '../../../tests/fake-model/index.ts';
import { openClaude, writeUserSettings } from '../../../tests/support/claude.ts';
import { writeFiles } from '../../../tests/support/world.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

test('thinking and text stream, and an edit shows as a diff before it is made', async () => {
  const { deck, world, claude } = await openClaude();
  world.write({ 'src/a.txt': 'one\n\ttwo\nthree\n' });
  const path = world.path('src/a.txt');
  const held = heldReply('I will ', 'edit it.');
  const message = await claude.prompt(
    { think: 'Let me see.', say: held.say, calls: [{ read: path }] },
    { calls: [{ edit: path, from: 'two', to: '$& 2' }] },
    { say: 'Done.' },
  );
  await deck.until(() => deck.transcript(claude.id).items.some((item) => item.text === 'I will ' && item.streaming));
  held.release();
  const { id, request } = await deck.nextApproval(claude.id);
  const edits = [{ path, op: 'update', patch: '@@ -1,3 +1,3 @@\n one\n-\ttwo\n+\t$& 2\n three\n' }];
  expect(request).toMatchObject({ tool: 'Edit', title: 'src/a.txt', action: { edits } });
  expect(world.read('src/a.txt')).toBe('one\n\ttwo\nthree\n');
  await deck.call('approval.allow', { id });
  expect(await deck.result(message)).toEqual({ status: 'completed', reply: 'Done.', failure: null });
  expect(world.read('src/a.txt')).toBe('one\n\t$& 2\nthree\n');
  expect((await deck.items(claude.id)).slice(1, -1)).toMatchObject([
    { type: 'thinking', text: 'Let me see.' },
    { type: 'text', text: 'I will edit it.', streaming: false },
    { name: 'Read', title: 'src/a.txt', status: 'done', output: expect.stringContaining('three') },
    { name: 'Edit', status: 'done', edits },
    { type: 'text', text: 'Done.' },
  ]);
  expect(claude.lastRequest().thinking.display).toBe('summarized');
  expect(world.model.saw('You are running inside Crewdeck')).toBe(true);
});

test('a subagent is nested under its call, and passes the gate', async () => {
  const { deck, world, claude } = await openClaude();
  world.model.on('sub-task', { say: 'On it.', calls: [{ write: world.path('b'), text: 'b' }] }, { say: 'Refused.' });
  const { titles } = await claude.attempt('deny', {
    tool: 'Agent',
    input: { description: 'Make b', prompt: 'sub-task' },
  });
  expect(titles).toEqual(['b']);
  expect(existsSync(world.path('b'))).toBe(false);
  expect((await deck.items(claude.id)).slice(1, -1)).toMatchObject([
    {
      n: 2,
      name: 'Agent',
      subagent: true,
      title: 'Make b',
      status: 'done',
      output: expect.stringContaining('Refused.'),
    },
    { parent: 2, text: 'On it.' },
    { parent: 2, name: 'Write', status: 'denied' },
    { parent: 2, text: 'Refused.' },
    { parent: null, text: 'OK.' },
  ]);
});

test('a question is answered, and the to-do list is shown', async () => {
  const { deck, world, claude } = await openClaude();
  const todos = [
    { text: 'Pick', status: 'completed' },
    { text: 'Paint', status: 'in_progress' },
  ];
  const message = await claude.prompt(
    { calls: [{ ask: 'Which colour?', options: ['Red', 'Blue'] }] },
    { calls: [{ todos }] },
  );
  const { id, request } = await deck.nextApproval(claude.id);
  expect(request.questions).toMatchObject([{ text: 'Which colour?', options: [{ label: 'Red' }, { label: 'Blue' }] }]);
  await deck.call('approval.allow', { id, answers: [['Dark teal']] });
  await deck.result(message);
  expect(world.model.saw('Dark teal')).toBe(true);
  expect((await claude.session()).todos).toEqual(todos);
  expect(await claude.tools()).toMatchObject([{ name: 'TodoWrite', title: '1 of 2 done' }]);
});

test('the context meter follows replies and compaction, without counting tokens through the API', async () => {
  const { deck, world, claude } = await openClaude();
  await claude.play({ say: 'Hi.', usage: { input: 50_000, output: 500 } });
  const { context } = await deck.sessionWhere(claude.id, (session) => session.context?.max);
  expect(context.used).toBe(50_500);
  expect(context.max).toBeGreaterThanOrEqual(200_000);
  expect(world.model.paths.filter((path) => path.includes('count_tokens'))).toEqual([]);
  expect((await deck.turn(claude.id, '/cost')).reply).toContain('Usage by model');
  await deck.turn(claude.id, '/compact');
  const [compaction, end] = (await deck.items(claude.id)).slice(-2);
  expect([compaction.type, end.status]).toEqual(['compaction', 'completed']);
  expect(compaction.tokensBefore).toBeGreaterThan(50_000);
  expect((await claude.session()).context.used).toBe(compaction.tokensAfter);
});

test('commands and skills are listed and run, with the notes of the hub beside them', async () => {
  const { deck, world, claude } = await openClaude({ mode: 'chat' });
  writeFiles(world.home, {
    '.claude/commands/greet.md': '---\ndescription: Greets\nargument-hint: NAME\n---\nSay hello to $ARGUMENTS.',
    '.claude/skills/tidy/SKILL.md': '---\ndescription: Tidies\n---\nPut the toys away.',
  });
  const commands = await deck.call('session.commands', { id: claude.id });
  expect(commands).toContainEqual({
    name: 'greet',
    description: expect.stringContaining('Greets'),
    argumentHint: 'NAME',
  });
  const names = commands.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(['tidy', 'compact']));
  expect(names).not.toContain('loop');
  await deck.turn(claude.id, '/greet Ada');
  expect([world.model.saw('Say hello to Ada.'), world.model.saw('is in chat mode')]).toEqual([true, true]);
  expect(await claude.attempt('deny', { tool: 'Skill', input: { skill: 'tidy' } })).toMatchObject({
    statuses: ['done'],
  });
  expect(world.model.saw('Put the toys away.')).toBe(true);
});

test('attachments and a 1 MB prompt reach the model', async () => {
  const { deck, world, claude } = await openClaude();
  const files = [
    ['dot.png', 'image/png', PIXEL],
    ['paper.pdf', 'application/pdf', btoa('%PDF-1.4\n%%EOF\n')],
    ['notes.txt', 'text/plain', btoa('Buy oat milk')],
    ['long.log', '', btoa('line\n'.repeat(20_000))],
  ];
  const added = files.map(([name, mediaType, base64]) =>
    deck.call('attachment.add', { sessionId: claude.id, name, mediaType, base64 }),
  );
  const attachmentIds = (await Promise.all(added)).map(({ id }) => id);
  await deck.result(await deck.send(claude.id, '', { attachmentIds }));
  const types = claude.lastRequest().messages[0].content.map(({ type }) => type);
  expect(types).toEqual(expect.arrayContaining(['image', 'document']));
  expect(world.model.saw('Buy oat milk')).toBe(true);
  const [read] = world.model.requests[0].raw.match(/\/[^\s"]+long\.log/);
  const reading = await claude.attempt('deny', { tool: 'Read', input: { file_path: read, limit: 1 } });
  expect(reading).toMatchObject({ asked: [], statuses: ['done'] });

  const prompt = `${'word '.repeat(210_000)}end`;
  expect((await deck.turn(claude.id, prompt)).status).toBe('completed');
  expect(world.model.saw(prompt)).toBe(true);
});

test('a steering message is answered within the turn, between tool calls or after the last words', async () => {
  const { deck, world, claude } = await openClaude();
  for (const calls of [[{ run: 'ls' }], []]) {
    const held = heldReply(`Working ${calls.length}`);
    const text = `also-${calls.length}`;
    world.model.on(text, { say: `Answer to ${text}` });
    const message = await claude.prompt({ say: held.say, calls });
    await deck.sessionWhere(claude.id, ({ state }) => state === 'streaming');
    await deck.send(claude.id, text, { steer: true });
    await deck.until(() => deck.transcript(claude.id).items.some((item) => item.steered && item.text === text));
    held.release();
    expect((await deck.result(message)).reply).toContain(`Answer to ${text}`);
    await deck.sessionWhere(claude.id, ({ state }) => state === 'idle');
  }
  expect((await deck.items(claude.id)).filter(({ type }) => type === 'turn_end')).toHaveLength(2);
});

test("model, effort and mode change between turns, and go back to the user's own", async () => {
  const { deck, world, claude } = await openClaude();
  writeUserSettings(world, { model: 'sonnet' });
  const models = await deck.call('provider.models', { id: 'claude' });
  expect(models.filter(({ isDefault }) => isDefault)).toMatchObject([{ id: 'sonnet' }]);
  expect(models.find(({ id }) => id === 'opus').efforts).toContain('max');
  const turnWith = async (settings) => {
    await deck.call('session.update', { id: claude.id, ...settings });
    await claude.play();
    const { model, output_config } = claude.lastRequest();
    return `${model.split('-')[1]} ${output_config.effort}`;
  };
  const usual = await turnWith({});
  expect(usual).toMatch(/^sonnet/);
  expect(await turnWith({ model: 'opus', effort: 'max' })).toBe('opus max');
  expect((await claude.session()).reportedModel).toContain('opus');
  expect(await turnWith({ model: null, effort: null })).toBe(usual);
  expect(await turnWith({ model: 'opus', effort: 'low', mode: 'plan' })).toBe('opus low');
  expect(world.model.saw(join(world.home, '.claude/plans'))).toBe(true);
  await deck.call('session.stop', { id: claude.id });
  expect(await turnWith({ model: null, effort: null, mode: 'act' })).toBe(usual);
});
