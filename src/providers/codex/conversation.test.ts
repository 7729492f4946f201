import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openCodex } from '../../../tests/support/codex.ts';
import { writeFiles } from '../../../tests/support/world.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==';

test('thinking, text and command output stream, and a message steers the turn', async () => {
  const { deck, world, id, model, play } = await openCodex({ approval: 'instant' });
  const shown = (test) => deck.until(() => deck.transcript(id).items.find(test));
  async function* say() {
    yield 'Half ';
    await shown(({ text }) => text === 'Half ');
    yield 'done.';
  }
  const run = 'until [ -e go ]; do echo waiting; sleep 0.1; done';
  const turn = play({ think: 'Let me see.', say: say(), calls: [{ run }] });
  expect(await shown(({ output }) => output?.includes('waiting'))).toMatchObject({ title: run, status: 'running' });
  await deck.send(id, 'Mind the tests', { steer: true });
  await shown(({ steered }) => steered);
  world.write({ go: '' });
  expect(await turn).toMatchObject({ status: 'completed' });
  expect(model.saw('Mind the tests')).toBe(true);
  expect((await deck.items(id)).slice(1, 3)).toMatchObject([
    { type: 'thinking', text: 'Let me see.' },
    { type: 'text', text: 'Half done.', streaming: false },
  ]);

  // One that a stop overtakes is in the conversation all the same, and neither is there twice.
  await deck.call('session.update', { id, approval: 'review' });
  const stopped = play({ calls: [{ run: 'touch late' }] });
  await deck.nextApproval(id);
  await deck.send(id, 'Mind the docs', { steer: true });
  await shown(({ text }) => text === 'Mind the docs');
  await deck.call('session.stop', { id });
  await stopped;
  await play();
  expect(model.requests.at(-1).raw.match(/Mind the (tests|docs)/g)).toEqual(['Mind the tests', 'Mind the docs']);
});

test.each([null, 'gpt-5.5'])('%s asks questions in act, keeps a to-do list and fills the meter', async (model) => {
  const { deck, world, id, play, answer } = await openCodex({ model });
  const todos = [{ text: 'Paint', status: 'in_progress' }];
  const turn = play(
    { calls: [{ todos }] },
    { calls: [{ ask: 'Which colour?', options: ['Red', 'Blue'] }] },
    { say: 'Fine.', usage: { input: 5000, output: 20 } },
  );
  expect(await answer('allow', { answers: [['Teal, please']] })).toMatchObject({
    questions: [{ text: 'Which colour?', options: [{ label: 'Red' }, { label: 'Blue' }] }],
  });
  await turn;
  expect(world.model.saw('Teal, please')).toBe(true);
  expect(await deck.call('session.get', { id })).toMatchObject({
    todos,
    context: { used: 5020, max: expect.any(Number) },
  });
});

test('a question that the model does not wait for is answered in the same turn', async () => {
  const { deck, id, model, play, answer } = await openCodex();
  const input = { questions: [{ title: 'Which port?', options: ['80', '8080'] }] };
  const turn = play({ calls: [{ tool: 'request_user_input_async', input }] }, { say: 'Asked.' }, { say: 'Thanks.' });
  await deck.until(() => deck.transcript(id).items.find(({ text }) => text === 'Asked.'));
  await answer('allow', { answers: [['8080']] });
  expect(await turn).toMatchObject({ reply: 'Thanks.' });
  expect(model.saw('Which port?\n8080')).toBe(true);
});

test('models are listed, and model, effort, mode and approval change between turns', async () => {
  const { deck, world, id, play, lastRequest } = await openCodex({ mode: 'chat' });
  await play({ calls: [{ run: 'touch first' }] });
  const models = await deck.call('provider.models', { id: 'codex' });
  const usual = models.find(({ isDefault }) => isDefault);
  expect(lastRequest().model).toBe(usual.id);
  expect(usual.efforts).toContain('high');
  await deck.call('session.update', { id, model: 'gpt-5.5', effort: 'high', mode: 'act', approval: 'instant' });
  await play({ calls: [{ run: 'touch second' }] });
  expect(lastRequest()).toMatchObject({ model: 'gpt-5.5', reasoning: { effort: 'high' } });
  expect(readdirSync(world.folder)).toEqual(['second']);
  await deck.call('session.stop', { id });
  await deck.call('session.update', { id, model: null, effort: null });
  await play();
  expect(lastRequest().model).toBe(usual.id);
});

test('skills, /review and /compact are listed and run', async () => {
  const { deck, world, id, model, tools } = await openCodex();
  const skill = '---\nname: deploy\ndescription: Ship it\n---\nAlways ship on Fridays.';
  writeFiles(world.env.CODEX_HOME, { 'skills/deploy/SKILL.md': skill });
  const names = (await deck.call('session.commands', { id })).map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(['compact', 'review', 'init', 'deploy']));
  await deck.turn(id, '/deploy now');
  expect(model.saw('Always ship on Fridays.')).toBe(true);
  model.on('the parser', { calls: [{ run: 'ls' }] }, { say: 'Nothing wrong.' });
  expect(await deck.turn(id, '/review the parser')).toMatchObject({ status: 'completed', reply: 'Nothing wrong.' });
  expect(await tools()).toMatchObject([{ title: 'ls', status: 'done' }]);
  expect(await deck.turn(id, '/compact')).toMatchObject({ status: 'completed' });
  expect((await deck.items(id)).at(-2)).toMatchObject({ type: 'compaction', tokensBefore: 110 });
  expect((await deck.call('session.get', { id })).tokens).toBe(110 * model.requests.length);
});

test('images and files are attached, and a web search is shown', async () => {
  const { deck, id, model, tools } = await openCodex({ model: 'gpt-5.5' });
  const add = async (name, mediaType, base64) =>
    (await deck.call('attachment.add', { sessionId: id, name, mediaType, base64 })).id;
  const attachmentIds = [await add('dot.png', 'image/png', PIXEL), await add('a.txt', 'text/plain', btoa('inside'))];
  model.on('Look', { calls: [{ tool: 'web_search', input: { type: 'search', query: 'red dots' } }], say: 'A dot.' });
  await deck.result(await deck.send(id, 'Look', { attachmentIds }));
  expect(model.saw('data:image/png;base64,')).toBe(true);
  const read = /Attached file \\"a.txt\\": ([^"]+)/.exec(model.requests[0].raw)[1];
  model.on('Read it', { calls: [{ read }] });
  await deck.turn(id, 'Read it');
  expect(await tools()).toMatchObject([
    { name: 'Web search', title: 'red dots', status: 'done' },
    { output: 'inside' },
  ]);
});

test('huge prompts and outputs work', async () => {
  const { deck, id, model, play, tools } = await openCodex({ approval: 'instant' });
  const megabyte = 'word '.repeat(209_715);
  expect(await deck.turn(id, megabyte)).toMatchObject({ status: 'completed' });
  expect(model.saw(megabyte)).toBe(true);
  const beyond = 'more '.repeat(400_000);
  expect(await deck.turn(id, beyond)).toMatchObject({ status: 'completed' });
  const path = /Read the whole of it in (\S+)\]/.exec(model.requests.at(-1).raw)[1];
  expect(readFileSync(path, 'utf8') === beyond).toBe(true);
  await play({ calls: [{ run: 'yes 0123456789 2>/dev/null | head -c 100000000; echo the end' }] });
  const [{ status, output }] = await tools();
  expect([status, output.length < 70_000, output.slice(-8)]).toEqual(['done', true, 'the end\n']);
});
