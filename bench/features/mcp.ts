import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { entry } from '../../tests/support/serve.ts';
import { assertAllTimed, assertWorked } from './checks.ts';
import type { Scene } from './scene.ts';
import type { Timer } from './timer.ts';

/** Times an MCP client's calls, and adds their names to `timed`. What is `read` can be repeated. */
export function toolsOf(client: Client, { time }: Timer, timed: Set<string>) {
  const calling =
    (runs?: number) =>
    async (feature: string, name: string, input: object, what?: string, { empty = false } = {}) => {
      const call = async () => {
        const { isError, content } = await client.callTool({ name, arguments: { ...input } });
        if (isError) throw new Error(content[0].text);
        return content[0].text;
      };
      const text = await time(feature, what ? `${name}: ${what}` : name, call, runs);
      const reply = name.startsWith('remote_') ? text : JSON.parse(text);
      if (!empty) assertWorked(name, reply);
      timed.add(name);
      return reply;
    };
  return { read: calling(), write: calling(1) };
}

/** Every tool of `crewdeck mcp`. */
export async function mcp({ world, chat: sessionId, project }: Scene, timer: Timer) {
  const client = new Client({ name: 'bench', version: '1' });
  const args = [entry, 'mcp', '--data-dir', world.dataDir];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env: world.env }));
  try {
    const timed = new Set<string>();
    const { read, write } = toolsOf(client, timer, timed);
    await read('projects', 'list_projects', {});
    const [{ id }] = await read('projects', 'list_cards', { project });
    await read('projects', 'read_card', { id });
    await write('projects', 'create_card', { project, title: 'From outside' });
    const [report] = await read('projects', 'list_reports', {});
    await read('projects', 'read_report', { id: report.id });
    await read('sessions', 'list_sessions', {});
    await read('sessions', 'read_session', { sessionId });
    await write('sessions', 'wait_for_reply', await write('sessions', 'send_message', { sessionId, text: 'Hello' }));
    const listed = (await client.listTools()).tools.map(({ name }) => name);
    assertAllTimed('tools', listed, timed);
  } finally {
    await client.close();
  }
}
