import { loadavg } from 'node:os';
import { text } from 'node:stream/consumers';
import { WebSocket } from 'ws';
import manifest from '../../../package.json' with { type: 'json' };
import { oneLine, Refusal, RUNNER_PATH } from '../../contract/index.ts';
import { type Channel, Gone, MAX_FRAME_BYTES, Peer } from '../peer.ts';
import { type Greeting, hubLink, LINK_CHANNEL, PROTOCOL } from '../protocol.ts';

const HANDSHAKE_MS = 15_000;
const BEATS = 3;

export interface Link {
  peer: Peer;
  channel: Channel<typeof hubLink>;
  /** Aborts once the hub can no longer be asked. */
  lost: AbortSignal;
  /** Tells the hub how this machine is doing. */
  beat(): void;
  close(): void;
}

function dial(hub: URL, token: string): Promise<WebSocket> {
  const socket = new WebSocket(new URL(RUNNER_PATH, hub.origin.replace(/^http/, 'ws')), {
    headers: { authorization: `Bearer ${token}` },
    handshakeTimeout: HANDSHAKE_MS,
    maxPayload: MAX_FRAME_BYTES,
  });
  return new Promise((resolve, reject) => {
    socket.once('open', () => resolve(socket)).on('error', reject);
    socket.once('unexpected-response', async (_, response) => {
      const { statusCode } = response;
      const why = oneLine(await text(response).catch(() => ''), 300);
      // Any other status may be a proxy's, while the hub restarts.
      const final = statusCode === 401 || statusCode === 403;
      reject(
        final ? new Refusal('unauthorized', `The hub refused this runner: ${why}`) : new Error(`status ${statusCode}`),
      );
      socket.terminate();
    });
  });
}

/** Joins the hub. Throws a `Refusal` where trying again would not help. */
export async function openLink(hub: URL, token: string, greeting: Greeting, draining: AbortSignal): Promise<Link> {
  const socket = await dial(hub, token);
  const lost = new AbortController();
  const peer = new Peer(socket, () => lost.abort());
  const channel = peer.open(LINK_CHANNEL, hubLink, {}, {});
  const close = () => socket.terminate();
  let silence = setTimeout(close, HANDSHAKE_MS);
  const { heartbeatMs } = await channel
    .call('hello', { protocol: PROTOCOL, version: manifest.version, greeting })
    .catch((error: Error) => {
      close();
      throw error instanceof Gone
        ? new Error(error.message)
        : new Refusal('conflict', `The hub refused this runner: ${error.message}`);
    })
    .finally(() => clearTimeout(silence));

  // A cut link says nothing by itself, and Temporal, which may still be in reach, would leave the steps here.
  silence = setTimeout(close, heartbeatMs * 2);
  socket.on('message', () => silence.refresh());
  const beat = () => void channel.call('beat', { load: loadavg()[0] ?? 0, draining: draining.aborted }).catch(() => {});
  const beats = setInterval(beat, heartbeatMs / BEATS);
  lost.signal.addEventListener('abort', () => {
    clearTimeout(silence);
    clearInterval(beats);
  });
  beat();
  return { peer, channel, lost: lost.signal, beat, close };
}
