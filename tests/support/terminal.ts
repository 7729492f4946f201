import { once } from 'node:events';
import WebSocket from 'ws';
import { TERMINAL_PATH } from '../../src/contract/index.ts';

/** A viewer on a terminal's socket. Unless `draws` is turned off, it reports everything as drawn at once. */
export async function openViewer({ url, token }: { url: string; token: string }, id: string, from?: number) {
  const socket = new WebSocket(url.replace('http', 'ws') + TERMINAL_PATH + id, {
    headers: { authorization: `Bearer ${token}` },
  });
  const send = (frame: object) => socket.send(JSON.stringify(frame));
  const viewer = {
    socket,
    send,
    draws: true,
    position: from ?? 0,
    /** The latest screen and the end of what has followed it. */
    text: '',
    frames: [],
    type: (text: string) => socket.send(Buffer.from(text)),
    draw: () => send({ type: 'drawn', position: viewer.position }),
    /** `look` is tried after every frame. */
    until: <T>(look: () => T) =>
      new Promise<T>((resolve) => {
        const check = () => (look() ? resolve(look()) : socket.once('message', check));
        check();
      }),
    sees: (pattern: RegExp) => viewer.until(() => pattern.exec(viewer.text)),
  };
  socket.on('message', (data: Buffer, isBinary) => {
    if (isBinary) {
      viewer.position += data.length;
      viewer.text = viewer.text.slice(-8000) + data;
      if (viewer.draws) viewer.draw();
      return;
    }
    const frame = JSON.parse(String(data));
    viewer.frames.push(frame);
    if (frame.type === 'screen') Object.assign(viewer, { text: frame.text, position: frame.position });
  });
  await once(socket, 'open');
  send({ type: 'attach', position: from });
  await viewer.until(() => viewer.frames.length);
  return viewer;
}
