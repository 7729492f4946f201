import type { Terminal } from '@xterm/xterm';
import {
  LIVE_PROTOCOL,
  TERMINAL_FRAME_BYTES,
  TERMINAL_PATH,
  type TerminalFrame,
  TOKEN_PROTOCOL_PREFIX,
  type ViewerFrame,
} from '../../../contract/index.ts';
import { token } from '../../data/api.ts';
import { toast } from '../../ui/toast.tsx';

const FULL_RESET = '\x1bc';

/** The hub answers what a program asks the terminal. A second answer would be typed into that program. */
function answerNothing({ parser }: Terminal): void {
  for (const prefix of [undefined, '?', '>']) {
    for (const final of 'cn') parser.registerCsiHandler({ prefix, final }, () => true);
    parser.registerCsiHandler({ prefix, intermediates: '$', final: 'p' }, () => true);
  }
  parser.registerDcsHandler({ intermediates: '$', final: 'q' }, () => true);
  for (const colour of [4, 10, 11, 12]) parser.registerOscHandler(colour, (data) => data.includes('?'));
}

/** Ties an emulator to a terminal in the hub, again after a lost connection, and only while the page is visible. */
export function linkTerminal(id: string, emulator: Terminal, onStatus: (linked: boolean) => void) {
  let socket: WebSocket | undefined;
  let position: number | undefined;
  let failures = 0;
  let retry: ReturnType<typeof setTimeout> | undefined;

  function transmit(data: string | Uint8Array<ArrayBuffer>): void {
    if (socket?.readyState === WebSocket.OPEN) socket.send(data);
  }
  const send = (frame: ViewerFrame) => transmit(JSON.stringify(frame));

  function receive(from: WebSocket, data: ArrayBuffer | string): void {
    if (typeof data !== 'string') {
      position = (position ?? 0) + data.byteLength;
      const drawn = { type: 'drawn', position } as const;
      emulator.write(new Uint8Array(data), () => from === socket && send(drawn));
      return;
    }
    const frame: TerminalFrame = JSON.parse(data);
    // In turn with the output, which was laid out for the size before.
    emulator.write('', () => emulator.resize(frame.cols, frame.rows));
    if (frame.type !== 'screen') return;
    position = frame.position;
    emulator.write(FULL_RESET + frame.text);
  }

  function disconnect(): void {
    clearTimeout(retry);
    socket?.close();
    socket = undefined;
  }

  /** A hidden page draws so slowly that it would hold the program back. */
  function connect(): void {
    disconnect();
    if (document.hidden) return;
    const url = location.origin.replace(/^http/, 'ws') + TERMINAL_PATH + id;
    const opened = new WebSocket(url, [LIVE_PROTOCOL, TOKEN_PROTOCOL_PREFIX + token.get()]);
    socket = Object.assign(opened, { binaryType: 'arraybuffer' });
    opened.onopen = () => {
      failures = 0;
      send({ type: 'attach', position });
      onStatus(true);
    };
    opened.onmessage = ({ data }) => receive(opened, data);
    opened.onclose = ({ reason }) => {
      if (socket !== opened) return;
      if (reason) toast(reason, { tone: 'danger' });
      onStatus(false);
      retry = setTimeout(connect, Math.min(100 * 2 ** failures++, 2000));
    };
  }

  answerNothing(emulator);
  document.addEventListener('visibilitychange', connect);
  connect();
  return {
    send,
    type(bytes: Uint8Array<ArrayBuffer>): void {
      for (let start = 0; start < bytes.length; start += TERMINAL_FRAME_BYTES)
        transmit(bytes.subarray(start, start + TERMINAL_FRAME_BYTES));
    },
    close(): void {
      document.removeEventListener('visibilitychange', connect);
      disconnect();
    },
  };
}
