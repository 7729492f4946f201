import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { postTo } from '../../src/cli/connection.ts';
import { createClient, type Post } from '../../src/contract/index.ts';

/** A bad line to the hub: one address that outlasts its restarts, whose connections can be cut. */
export async function openLine() {
  const sockets = new Set<Socket>();
  let port: number | undefined;
  let repliesToLose = 0;
  const server = createServer((near) => {
    if (!port) return void near.destroy();
    const far = connect(port, '127.0.0.1');
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.on('error', () => {}).on('close', () => sockets.delete(from) && to.end());
    }
    near.pipe(far);
    // The hub has acted by the time that it replies, so the client's next try must not act again.
    far.on('data', (chunk) => (repliesToLose > 0 && repliesToLose-- ? near.destroy() : near.write(chunk)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as { port: number }).port}`;

  const patiently: Post = async (...request) => {
    while (server.listening) {
      const reply = await postTo(url)(...request).catch(() => sleep(50));
      if (reply) return reply;
    }
    return new Promise(() => {});
  };
  function cut() {
    for (const socket of sockets) socket.destroy();
  }
  return {
    url,
    cut,
    /** A client that repeats a call, under its idempotency key, until a reply comes. */
    client: (token: string) => createClient(patiently, () => token),
    leadTo(hubPort: number | undefined) {
      port = hubPort;
    },
    loseReply: () => repliesToLose++,
    close() {
      server.close();
      cut();
    },
  };
}
