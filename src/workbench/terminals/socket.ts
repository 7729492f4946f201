import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import * as z from 'zod';
import { LIVE_PROTOCOL, MAX_TERMINAL_SIZE, TERMINAL_FRAME_BYTES, type ViewerFrame } from '../../contract/index.ts';
import type { Screen } from './screen.ts';

const POLICY_VIOLATION = 1008;

const viewerFrame: z.ZodType<ViewerFrame> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('attach'), position: z.int().optional() }),
  z.object({ type: z.literal('drawn'), position: z.int() }),
  z.object({
    type: z.literal('size'),
    cols: z.int().min(2).max(MAX_TERMINAL_SIZE.cols),
    rows: z.int().min(1).max(MAX_TERMINAL_SIZE.rows),
  }),
]);

const server = new WebSocketServer({
  noServer: true,
  clientTracking: false,
  maxPayload: TERMINAL_FRAME_BYTES,
  handleProtocols: () => LIVE_PROTOCOL,
});

function parse(text: string): ViewerFrame | undefined {
  try {
    return viewerFrame.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** Makes a request of the user's a viewer of the screen. */
export function acceptViewer(screen: Screen, request: IncomingMessage, stream: Duplex, head: Buffer): void {
  server.handleUpgrade(request, stream, head, (socket) => {
    const leave = () => socket.terminate();
    screen.closing.addEventListener('abort', leave);
    socket.on('message', (data: Buffer, isBinary) => {
      if (isBinary) {
        if (!screen.type(data)) socket.close(POLICY_VIOLATION, 'The program is not reading what is typed.');
        return;
      }
      const frame = parse(String(data));
      if (!frame) socket.close(POLICY_VIOLATION, 'Expected an attach, drawn or size frame.');
      else if (frame.type === 'attach') screen.attach(socket, frame.position);
      else if (frame.type === 'drawn') screen.drawn(socket, frame.position);
      else screen.resize(frame);
    });
    // `close` follows every error.
    socket.on('error', () => {});
    socket.on('close', () => {
      screen.closing.removeEventListener('abort', leave);
      screen.detach(socket);
    });
  });
}
