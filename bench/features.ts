import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { chromium } from '@playwright/test';
import config from '../playwright.config.js';
import { cliOf } from '../tests/support/cli.ts';
import { entry } from '../tests/support/serve.ts';
import { createWorld, type World } from '../tests/support/world.ts';
import { openHub } from './hub.ts';
import { median, type Row, timed } from './measure.ts';
import { buildScene, LARGE, SMALL } from './scene.ts';

const RUNS = 3;

/** Each feature through each way in, by name. */
async function timeFeatures(world: World, size: typeof SMALL) {
  const hub = await openHub(world);
  const browser = await chromium.launch(config.use.launchOptions);
  const editor = new Client({ name: 'bench', version: '1' });
  const results = new Map<string, number>();
  const time = async (name: string, work: () => unknown, runs = RUNS) =>
    results.set(name, await median(() => timed(work), runs));
  try {
    const { chat, long, wide, project, tools, play } = await buildScene(world, hub, size);
    const api = (what: string, name, input, runs = RUNS) => time(`API: ${what}`, () => hub.call(name, input), runs);
    const [{ id: fileId }] = long.files;
    await api('the board', 'board.get', {});
    await api('a page of a transcript', 'session.transcript', { id: chat });
    await time('API: a turn in that chat', () => hub.turn(chat, 'Go on.'));
    await api('export that chat', 'session.export', { id: chat });
    await api('its hand-over summary', 'session.summary', { id: chat });
    await api('fork it', 'session.fork', { id: chat }, 1);
    await api('search', 'search.query', { query: 'option argum' });
    await api('list ChangeSets', 'changes.list', {});
    await api("the long diff's hunks", 'changes.hunks', { fileId });
    await api('blame that file', 'changes.blame', { folder: 'shop', path: 'dom.d.ts' });
    await api('the wide diff as a patch', 'changes.diff', { id: wide.id });
    await api('find a file', 'folder.files', { folder: 'shop', query: 'optn' });
    await api("the file tree's marks", 'file.marks', { folder: 'shop' });
    await api('list cards', 'card.list', { project });
    await api('add a card', 'card.add', { project, title: 'One more' });
    await api('list repeating tasks', 'repeat.list', {});
    await api('the usage report', 'usage.report', {});

    const cli = cliOf(world);
    for (const args of [
      ['session', 'list'],
      ['session', 'log', chat],
      ['changes', 'diff', long.id],
      ['card', 'list', '--project', project],
      ['search', 'option'],
      ['backup'],
    ]) {
      await time(`CLI: ${args.slice(0, 2).join(' ')}`, async () => {
        const { code, stderr } = await cli.run(args);
        if (code !== 0) throw new Error(stderr);
      });
    }

    const args = [entry, 'mcp', '--data-dir', world.dataDir];
    await editor.connect(new StdioClientTransport({ command: process.execPath, args, env: world.env }));
    for (const [name, input] of Object.entries({
      list_cards: { project },
      create_card: { project, title: 'From outside' },
      list_sessions: {},
      read_session: { sessionId: chat },
      list_reports: {},
    })) {
      await time(`MCP: ${name}`, async () => {
        const { isError, content } = await editor.callTool({ name, arguments: input });
        if (isError) throw new Error(content[0].text);
      });
    }
    for (const [call, input] of Object.entries({
      agent_list: {},
      agent_read: { chatId: chat },
      list_cards: { project },
      workspace_note: { action: 'list' },
    })) {
      await time(`agent's turn with ${call}`, () => play(tools, [{ call, input }]));
      const { status, output } = (await hub.call('session.transcript', { id: tools })).items.findLast(
        ({ type }) => type === 'tool',
      );
      if (status !== 'done') throw new Error(output);
    }

    const page = await browser.newPage({ viewport: config.use.viewport });
    await page.goto((await hub.call('auth.link', {})).url);
    await page.getByRole('tab').waitFor();
    const folder = (await hub.call('folder.list', {}))[0].id;
    for (const [what, path, text] of [
      ['the sessions', '/sessions', 'tools'],
      ['that chat', `/sessions/${chat}`, 'Go on.'],
      ['the long diff', `/changes/${long.id}`, '// seen'],
      ['the wide diff', `/changes/${wide.id}`, '// seen'],
      ['the kanban board', `/projects/${project}`, 'Card \\d'],
      ['the files', `/files/${folder}`, 'dom.next'],
      ['the reports', '/reports', 'Report \\d'],
      ['the schedules', '/automate', 'Task \\d'],
    ]) {
      const load = async () => {
        await page.goto(hub.address.url + path, { waitUntil: 'commit' });
        await page.waitForFunction((shown) => document.querySelector('main')?.textContent.match(shown), text);
        return page.evaluate(() => performance.now());
      };
      results.set(`page load: ${what}`, await median(load, RUNS));
    }
    await page.close();

    await api('revert the long diff', 'changes.revert', { id: long.id, confirmed: true }, 1);
    const [{ id: revertId }] = await hub.call('changes.reverts', {});
    await api('undo that', 'changes.undo', { revertId }, 1);
    await api('revert the wide diff', 'changes.revert', { id: wide.id, confirmed: true }, 1);
    await hub.call('changes.undo', { revertId: (await hub.call('changes.reverts', {}))[0].id });
    await api('commit the wide diff', 'changes.commit', { id: wide.id, message: 'Seen' }, 1);
    const { items } = await hub.call('session.transcript', { id: chat, before: size.items / 2 });
    await api(
      'rewind half of that chat',
      'session.rewind',
      { id: chat, messageId: items.findLast(({ type }) => type === 'message').messageId },
      1,
    );
    await api('add a preview', 'preview.add', { folder: 'shop', address: world.model.url }, 1);
    const claude = await hub.call('session.create', { folder: 'shop' });
    for (let turn = 0; turn < size.others; turn++) await hub.turn(claude.id, `Question ${turn}`);
    await hub.call('session.delete', { id: claude.id });
    await api("list Claude Code's conversations", 'history.list', { provider: 'claude' });
    const listed = await hub.call('history.list', { provider: 'claude' });
    await api(
      'import one of as many turns as there are reports',
      'history.import',
      { provider: 'claude', id: (listed.conversations ?? listed)[0].id },
      1,
    );
    await api('delete that chat', 'session.delete', { id: chat }, 1);
    return results;
  } finally {
    await editor.close();
    await browser.close();
    await hub.close();
  }
}

export async function features(world: World): Promise<Row[]> {
  const other = await createWorld();
  const small = await timeFeatures(other, SMALL).finally(other.dispose);
  const large = await timeFeatures(world, LARGE);
  return [...large].map(([name, value]) => ({
    measure: `${name}, ms`,
    value,
    baseline: { name: 'small', value: small.get(name) },
  }));
}
