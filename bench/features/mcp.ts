import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { entry } from '../../tests/support/serve.ts';
import { timed } from '../measure.ts';
import type { Scene } from './scene.ts';
import type { Timer } from './timer.ts';

export async function mcp(scene: Scene, { record }: Timer) {
  const { hub, world, chat, project, tools, play } = scene;
  const time = (name: string, work: () => unknown, runs?: number) => record('all', name, () => timed(work), runs);
  const editor = new Client({ name: 'bench', version: '1' });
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

  await editor.close();
}
