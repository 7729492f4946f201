import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { WebSocketServer } from 'ws';

/** Serves a page that counts its loads, and greets it over a WebSocket as hot reload would. `/private` forbids frames. */
export async function startDevServer() {
  const requests = [];
  let loads = 0;
  const server = createServer(({ method, url, headers }, response) => {
    requests.push({ url, headers });
    if (method === 'GET' && url !== '/favicon.ico') loads++;
    response.writeHead(200, { 'content-type': 'text/html', ...(url === '/private' && { 'x-frame-options': 'DENY' }) });
    response.end(`<!doctype html><html lang="en"><title>Shop</title><main aria-label="Shop"><h1>Load ${loads} of ${url}</h1><p id="hot"></p></main>
<script>new WebSocket('ws://' + location.host).onmessage = ({ data }) => { hot.textContent = data; };</script>`);
  });
  const sockets = new WebSocketServer({ server }).on('connection', (socket) => socket.send('Hot reload is on'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    requests,
    close() {
      for (const socket of sockets.clients) socket.terminate();
      server.close().closeAllConnections();
    },
  };
}
