import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { type Operation, operations } from '../../src/contract/index.ts';
import { heldReply } from '../../tests/fake-model/index.ts';
import { assertAllTimed } from './checks.ts';
import { toolsOf } from './mcp.ts';
import { prose, type Scene } from './scene.ts';
import { overlapped, writing } from './steps/changes.ts';
import { makeBox, makeDatabase } from './steps/connections.ts';
import { DONE, script } from './steps/projects.ts';
import { type Timer, until } from './timer.ts';

/** Every agent's tool, called on the MCP endpoint in place of a real Codex whose model holds its turn open. */
export async function tools(scene: Scene, timer: Timer) {
  const { hub, world, size, chat, agent } = scene;
  const { call } = hub;
  const [tapped, log] = [join(world.base, 'shims/tapped-codex'), join(world.base, 'to-codex')];
  // Only a session's program is told its token, so this keeps what Codex is told.
  writeFileSync(tapped, `#!/bin/bash\nexec codex "$@" < <(exec tee -a ${log})\n`, { mode: 0o755 });
  await call('provider.update', { id: 'codex', command: tapped });
  await call('provider.update', { id: 'scripted', concurrency: 50 });
  const listed = Object.entries<Operation>(operations).flatMap(([name, { caller }]) =>
    Array.isArray(caller) ? name : [],
  );
  const timed = new Set<string>();
  const clients: Client[] = [];

  /** Gives the tools of the session that `start` makes with these words in its first message. */
  async function seat(words: string, start: (words: string) => Promise<unknown>) {
    world.model.on(words, heldReply('Waiting.'));
    await start(words);
    await until(() => world.model.saw(words));
    const authorization = readFileSync(log, 'utf8')
      .match(/Bearer [\w-]+/g)
      .at(-1);
    const client = new Client({ name: 'bench', version: '1' });
    clients.push(client);
    await client.connect(
      new StreamableHTTPClientTransport(new URL('/mcp', hub.url), { requestInit: { headers: { authorization } } }),
    );
    listed.push(...(await client.listTools()).tools.map(({ name }) => name));
    return toolsOf(client, timer, timed);
  }

  const box = await makeBox(scene);
  try {
    let id: string;
    let tool = await seat('Sit as the lead', async (prompt) => {
      id = await agent('lead', { provider: 'codex', prompt });
    });
    const scripted = { provider: 'scripted' };
    await tool.read('teams', 'agent_list', {});
    await tool.read('teams', 'agent_read', { chatId: chat });
    const { chatId } = await tool.write('teams', 'agent_create', { title: 'Mate', ...scripted });
    await tool.write('teams', 'agent_attach', { chatId: chat });
    await tool.write('teams', 'agent_send', { targetChatId: chatId, message: 'Hello', expectReport: false });
    await tool.write('teams', 'spawn_subagent', { name: 'Helper', prompt: 'Hello', ...scripted });
    await tool.write('teams', 'workspace_note', { action: 'append', topic: 'plan', text: prose.join('\n') });
    await tool.read('teams', 'workspace_note', { action: 'list' }, 'list');
    const command = 'cat dom.d.ts; echo Ready; sleep 600';
    const { taskId } = await tool.write('teams', 'task_spawn', { command, service: true });
    await until(async () => (await call('task.output', { id: taskId })).text.endsWith('Ready\n'));
    await tool.read('teams', 'task_output', { taskId });
    await tool.write('teams', 'task_stop', { taskId });
    await tool.read('projects', 'list_cards', {});
    await tool.write('projects', 'create_card', { title: 'More' });
    await tool.write('projects', 'create_project', { name: 'Q', workflow: 'review' });
    await tool.write('projects', 'write_report', { title: 'Long', markdown: world.read('dom.d.ts') });

    await call('connection.add', { name: 'db', url: makeDatabase(scene) });
    await box.register(call, world);
    for (const connection of ['db', 'box']) await call('connection.grant', { connection, sessionId: id });
    await call('rule.add', { folder: 'shop', grant: { kind: 'connection', connection: 'box' } });
    await tool.read('databases', 'connection_list', {});
    await tool.read('databases', 'db_schema', { connection: 'db' });
    await tool.read('databases', 'db_query', { connection: 'db', sql: 'select * from t0', limit: 1000 });
    await tool.read('remote', 'ssh_exec', { connection: 'box', command: `cat ${box.root}/dom.d.ts` });
    await call('session.delete', { id });

    const claimant = await agent('claimant', { provider: 'codex' });
    tool = await seat('Sit as the claimant', async (words) => {
      world.model.on('Write them', { calls: [{ run: writing(size.files, 'contested') }] });
      await overlapped(scene, () => hub.turn(claimant, 'Write them'));
      await call('session.send', { id: claimant, text: words });
    });
    const { stillUncertain } = await tool.read('changes', 'changes_claim', {}, 'list');
    await tool.write('changes', 'changes_claim', { mine: stillUncertain }, undefined, { empty: true });
    await call('session.delete', { id: claimant });

    tool = await seat('Sit as the brain', (goal) =>
      call('orchestrator.create', { name: 'O', goal, folder: 'shop', provider: 'codex', approval: 'instant' }),
    );
    const own = await tool.write('teams', 'agent_create', { title: 'Own', ...scripted }, 'by an orchestrator');
    await tool.write('automation', 'assign_hat', { ...own, hat: 'Backend', scope: 'The server' });
    await tool.write('automation', 'watch_session', own);
    await tool.write('automation', 'unwatch_session', own);
    await tool.write('automation', 'report_progress', { status: 'working', summary: 'It goes on.' });
    await call('orchestrator.delete', { id: 'O' });

    // Only a second step can send its card back.
    await script(scene, { '': [DONE] });
    tool = await seat('Sit as the worker', async (instructions) => {
      const steps = [
        { name: 'First', instructions: 'Do it.', providerId: 'scripted' },
        { name: 'Second', instructions, providerId: 'codex' },
      ];
      await call('workflow.save', { name: 'two', steps });
      await call('card.add', { project: 'P', title: 'Urgent', workflow: 'two', priority: 'critical' });
      await call('project.update', { project: 'P', workers: 1, paused: false });
    });
    await hub.onBoard((event) => {
      if (event.type === 'approval.opened') void call('approval.allow', { id: event.approval.id, answers: [['Yes']] });
    });
    await tool.read('projects', 'ask_user', { question: 'Shall I?' }, 'answered at once');
    await tool.write('projects', 'send_back', { reason: 'Again.' });
    await tool.write('projects', 'wont_do_card', { reason: 'No.' });
    await tool.write('projects', 'finish_card', { summary: 'Done.' });
    await tool.write('projects', 'complete_step', { summary: 'Done.' });
    await call('project.delete', { project: 'P' });

    await call('rule.add', { folder: 'app', grant: { kind: 'all_commands' } });
    tool = await seat('Sit on the host', (prompt) => agent('remote', { provider: 'codex', folder: 'app', prompt }));
    await tool.read('remote', 'remote_read', { path: 'dom.d.ts' });
    await tool.read('remote', 'remote_list', { pattern: '**/*.js' });
    await tool.read('remote', 'remote_grep', { pattern: 'parseAsync' });
    await tool.write('remote', 'remote_shell', { command: 'date +%N | tee own' }, "with the folder's first checkpoint");
    await tool.read('remote', 'remote_shell', { command: 'date +%N | tee own' });
    await tool.write('remote', 'remote_write', { path: 'new.ts', content: world.read('dom.next') });
    await tool.write('remote', 'remote_edit', {
      path: 'new.ts',
      old_string: 'seen',
      new_string: 'x',
      replace_all: true,
    });
    await tool.write('remote', 'remote_delete', { path: 'new.ts' });
    assertAllTimed("agents' tools", listed, timed);
  } finally {
    await Promise.all(clients.map((client) => client.close()));
    box.close();
  }
}
