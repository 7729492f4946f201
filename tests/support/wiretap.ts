import { once } from 'node:events';
import { WebSocket, WebSocketServer } from 'ws';

/** Stands between a runner and its hub, to see, change or swallow what they say. */
export async function startWiretap(hubUrl: string) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  const tap = {
    url: `http://127.0.0.1:${(server.address() as { port: number }).port}`,
    fromHub: [],
    /** May change the runner's frame. */
    tamper: (_frame) => {},
    /** Nothing gets through, and neither side is told. */
    cut: false,
    drop() {
      for (const client of server.clients) client.terminate();
    },
    close() {
      tap.drop();
      server.close();
    },
  };
  server.on('connection', (runner, { url, headers: { authorization } }) => {
    if (tap.cut) return runner.terminate();
    const hub = new WebSocket(hubUrl.replace('http', 'ws') + url, { headers: { authorization } });
    runner.pause();
    hub.on('open', () => runner.resume());
    hub.on('message', (data) => {
      tap.fromHub.push(JSON.parse(String(data)));
      if (!tap.cut) runner.send(String(data));
    });
    runner.on('message', (data) => {
      const frame = JSON.parse(String(data));
      tap.tamper(frame);
      if (!tap.cut && hub.readyState === hub.OPEN) hub.send(JSON.stringify(frame));
    });
    for (const [one, other] of [
      [hub, runner],
      [runner, hub],
    ])
      one.on('error', () => {}).on('close', () => tap.cut || other.terminate());
  });
  return tap;
}
