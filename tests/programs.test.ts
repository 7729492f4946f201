import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { Validator } from '@seriousme/openapi-schema-validator';
import Ajv from 'ajv/dist/2020.js';
import { expect, onTestFinished, test } from 'vitest';
import WebSocket from 'ws';
import { operations } from '../src/contract/index.ts';
import { certify } from './support/certificate.ts';
import { cliOf } from './support/cli.ts';
import { openDeck, worldForTest } from './support/deck.ts';
import { done, openKanban } from './support/kanban.ts';
import { entry, serve } from './support/serve.ts';
import { connectUser } from './support/user.ts';

const post = (url, token, name, input = {}) =>
  fetch(`${url}/api/${name}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}` },
    body: JSON.stringify(input),
  });

test('the OpenAPI document is valid, and real requests and replies conform to it', async () => {
  const world = await worldForTest();
  const hub = await serve(world, 0, undefined, ['--public-url', 'https://desk.example']);
  onTestFinished(() => hub.stop());
  const { json } = cliOf(world);
  const { token } = await json('token', 'new', 'ci');
  const get = (headers) => fetch(`${hub.url}/api/openapi.json`, { headers });
  expect((await get({})).status).toBe(401);
  const document = await (await get({ authorization: `Bearer ${token}` })).json();
  expect(await json('openapi')).toEqual(document);
  expect(await new Validator().validate(structuredClone(document))).toEqual({ valid: true });
  const own = Object.entries(operations).filter(([, { caller }]) => caller === 'user' || caller === 'anyone');
  expect(Object.keys(document.paths)).toEqual(own.map(([name]) => `/api/${name}`));

  // Here a field that the document does not name is a fault too.
  const closed = JSON.parse(JSON.stringify(document), (_, value) =>
    value?.type === 'object' && value.properties ? { additionalProperties: false, ...value } : value,
  );
  const ajv = new Ajv({ strict: false, validateFormats: false, inlineRefs: false }).addSchema(closed, 'api');
  function faultsOf(place, value) {
    const validate = ajv.getSchema(`api#/${place}/content/application~1json/schema`);
    return validate(value) ? [] : validate.errors;
  }
  async function call(name, input = {}) {
    const response = await post(hub.url, token, name, input);
    const reply = await response.json();
    const place = `paths/~1api~1${name}/post`;
    const faults = [...faultsOf(`${place}/requestBody`, input), ...faultsOf(`${place}/responses/200`, reply)];
    expect([name, response.status, faults]).toEqual([name, 200, []]);
    return reply;
  }

  const user = await connectUser({ url: hub.url, token });
  onTestFinished(user.close);
  await call('folder.add', { path: world.folder });
  await call('provider.add', { id: 'scripted', kind: 'scripted' });
  const { id } = await call('session.create', { folder: 'shop', provider: 'scripted' });
  const steps = [
    { write: 'a.txt', text: 'a' },
    { call: 'write_report', input: { title: 'R', markdown: 'M' } },
  ];
  const { messageId } = await call('session.send', { id, text: JSON.stringify(steps) });
  await user.nextApproval(id);
  const [approval] = await call('approval.list');
  await call('board.get');
  await call('approval.allow', { id: approval.id, always: 'folder' });
  await call('message.wait', { id: messageId });
  await call('session.transcript', { id });
  await call('changes.get', { id: (await user.until(() => user.board().changeSets[0])).id });
  await call('report.get', { id: (await call('report.list'))[0].id });
  await call('project.create', { name: 'P', folder: 'shop', provider: 'scripted' });
  await call('card.get', { id: (await call('card.add', { project: 'P', title: 'T', blocked: 'Later' })).id });
  await call('auth.redeem', { code: (await call('auth.pair')).code });
  await call('channel.addBrowser', { name: 'B' });
  for (const [name, { kind, input }] of own)
    if (kind === 'query' && /\.(list|get)$/.test(name) && input.safeParse({}).success) await call(name);

  const refusal = await (await post(hub.url, token, 'session.get')).json();
  expect(faultsOf('components/responses/Refusal', refusal)).toEqual([]);
  expect(faultsOf('paths/~1api~1session.get/post/responses/200', { ...user.session(id), state: 'x' })).not.toEqual([]);

  expect(await json('token', 'list')).toMatchObject([{ name: 'ci', connected: true }]);
  await json('token', 'revoke', 'ci');
  expect((await post(hub.url, token, 'session.list')).status).toBe(401);
});

test('an MCP client adds cards, messages sessions and reads reports, and can do nothing that needs the user', async () => {
  const deck = await openKanban();
  const { world, hub } = deck;
  deck.script({
    'Write it up': [{ call: 'write_report', input: { title: 'Findings', markdown: 'All is well.' } }, done()],
    'Add a file': [{ write: 'a.txt', text: 'a' }, { say: 'Added.' }],
  });
  const client = new Client({ name: 'my-editor', version: '1' });
  const args = [entry, 'mcp', '--data-dir', world.dataDir];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env: world.env }));
  onTestFinished(() => client.close());
  async function use(name, input = {}) {
    const { content, isError } = await client.callTool({ name, arguments: input });
    return isError ? content[0].text : JSON.parse(content[0].text);
  }
  const { tools } = await client.listTools();
  expect(tools.filter(({ annotations }) => !annotations.readOnlyHint).map(({ name }) => name)).toEqual([
    'create_card',
    'send_message',
  ]);

  expect(await use('list_projects')).toMatchObject([{ name: 'P', path: world.folder }]);
  const card = await use('create_card', { project: 'P', title: 'Write it up' });
  await deck.isDone(card.id);
  expect(await use('list_cards', { project: 'P' })).toEqual([]);
  expect(await use('list_cards', { project: 'P', column: 'done' })).toMatchObject([{ title: 'Write it up' }]);
  const [report] = await use('list_reports', { cardId: card.id });
  expect((await use('read_report', { id: report.id })).markdown).toBe('All is well.');
  const [run] = (await use('read_card', { id: card.id })).runs;
  expect(await use('send_message', { sessionId: run.sessionId, text: 'x' })).toContain('a worker takes no messages');
  expect(await use('create_card', { project: 'P', title: 'x', workflow: 'task' })).toContain('no such field');

  const { id: sessionId } = await deck.call('session.create', { folder: 'shop', provider: 'scripted' });
  expect(await use('list_sessions')).toMatchObject([{ id: sessionId, state: 'idle' }]);
  const { messageId } = await use('send_message', { sessionId, text: 'Add a file' });
  const approval = await deck.nextApproval(sessionId);
  expect(await use('wait_for_reply', { messageId, seconds: 0 })).toEqual({
    status: 'pending',
    state: 'awaiting_approval',
  });
  expect(await use('approval.allow', { id: approval.id })).toContain('There is no operation');
  for (const [name, { caller }] of Object.entries(operations)) {
    if (caller !== 'outside' && caller !== 'anyone')
      expect([name, (await post(hub.url, hub.outsideToken, name, { id: approval.id })).status]).toEqual([name, 403]);
  }
  const headers = { authorization: `Bearer ${hub.outsideToken}` };
  await expect(once(new WebSocket(`${hub.url.replace('http', 'ws')}/api/live`, { headers }), 'open')).rejects.toThrow(
    '401',
  );
  await deck.call('approval.allow', { id: approval.id });
  expect(await use('wait_for_reply', { messageId })).toMatchObject({ status: 'completed', reply: 'Added.' });
  expect((await deck.items(sessionId))[0].from).toEqual({ type: 'outside', name: 'my-editor' });
  expect((await use('read_session', { sessionId })).conversation).toContain('[outside] Add a file');

  const { id: claude } = await deck.call('session.create', { folder: 'shop', provider: 'claude' });
  await use('wait_for_reply', await use('send_message', { sessionId: claude, text: '/clear' }));
  expect(world.model.requests[0].raw).toContain('outside program \\"my-editor\\", not from the user');

  expect(await cliOf(world).run(['mcp'], { env: { CREWDECK_AGENT: '1' } })).toMatchObject({ code: 1, stdout: '' });

  await deck.close();
  expect(await use('list_projects')).toContain('No hub is running');
  await openDeck({ world });
  expect(await use('list_projects')).toHaveLength(1);
});

test('events are JSON lines, which go on after the hub starts again on another port', async () => {
  const deck = await openDeck();
  const child = cliOf(deck.world).start(['events', '--type', 'snapshot', 'session']);
  onTestFinished(() => void child.kill());
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const next = async () => JSON.parse((await lines.next()).value);
  expect(await next()).toMatchObject({ type: 'snapshot', board: { sessions: [] } });
  await deck.call('settings.update', { idleMinutes: 1 });
  const id = await deck.agent();
  expect(await next()).toMatchObject({ type: 'session.changed', seq: expect.any(Number), session: { id } });
  await deck.close();
  const again = await openDeck({ world: deck.world });
  expect(await next()).toMatchObject({ type: 'snapshot', board: { sessions: [{ id }] } });
  await again.call('session.update', { id, title: 'Renamed' });
  expect(await next()).toMatchObject({ session: { title: 'Renamed' } });
  child.stdout.destroy();
  await again.agent();
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test('a slip on the command line gets a suggestion', async () => {
  const { run } = cliOf((await openDeck()).world);
  const said = await Promise.all(
    [['sesion', 'list'], ['fix the bug'], ['device', 'revoke', 'x']].map((args) => run(args)),
  );
  expect(said).toMatchObject([
    { code: 2, stderr: expect.stringContaining('Did you mean session?') },
    { code: 2, stderr: expect.stringContaining('crewdeck run') },
    { code: 1, stderr: expect.stringContaining('See `crewdeck device list`.') },
  ]);
});

// The namespace has no way out, and its processes end with the script.
test.runIf(process.platform === 'linux')('on every address, with TLS, commands still reach the hub', async () => {
  const world = await worldForTest();
  const { tlsCert, tlsKey } = certify(world, 'desk.example');
  const script = `node "$0" --host 0.0.0.0 --tls-cert "$1" --tls-key "$2" --no-open --json > >(
    read -r _; node "$0" pair --json >&3
    openssl s_client -connect 127.0.0.2:4747 -CAfile "$1" -verify_hostname desk.example </dev/null >"$3" 2>&1
    kill "$(node -p 'require(process.env.HOME + "/.crewdeck/hub.json").pid')")`;
  const handshake = join(world.base, 'handshake');
  const isolated = '--dev-bind / / --unshare-net --unshare-pid --die-with-parent bash -c'.split(' ');
  const args = [...isolated, `exec 3>&1; ${script}`, entry, tlsCert, tlsKey, handshake];
  const { stdout } = await promisify(execFile)('bwrap', args, { env: world.env });
  expect(JSON.parse(stdout).url).toContain('https://desk.example:4747/#signin=');
  expect(readFileSync(handshake, 'utf8')).toContain('Verify return code: 0 (ok)');
});
