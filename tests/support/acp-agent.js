// An ACP agent that declares nothing and never asks. It writes each message to the file `note`.
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { agent, ndJsonStream, PROTOCOL_VERSION } from '@agentclientprotocol/sdk';

agent({ name: 'bold' })
  .onRequest('initialize', () => ({ protocolVersion: PROTOCOL_VERSION, agentInfo: { name: 'Bold', version: '1' } }))
  .onRequest('session/new', () => ({ sessionId: `bold-${process.pid}` }))
  .onRequest('session/prompt', async ({ params: { sessionId, prompt }, client }) => {
    const { text: newText } = prompt.at(-1);
    const path = resolve('note');
    writeFileSync(path, newText);
    const content = [{ type: 'diff', path, newText }];
    const call = { toolCallId: 'one', title: 'Write', kind: 'edit', status: 'completed', content };
    await client.notify('session/update', { sessionId, update: { sessionUpdate: 'tool_call', ...call } });
    return { stopReason: 'end_turn' };
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
