import { setMaxListeners } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { SerializeAddon } from '@xterm/addon-serialize/lib/addon-serialize.mjs';
import headless from '@xterm/headless';
import type { WebSocket } from 'ws';
import { SCROLLBACK_LINES, type TerminalFrame, type TerminalSize } from '../../contract/index.ts';
import { systemClock } from '../../store/index.ts';
import type { Shell } from './shell.ts';

/** Parsed in one turn of the event loop, which bounds how long a flood keeps anything else waiting. */
const SLICE_BYTES = 8 * 1024;
/** Output waits while even the quickest viewer has this much to draw. */
const WINDOW_BYTES = 128 * 1024;
/** A viewer this far behind a quicker one is sent nothing until it has caught up, and then a fresh screen. */
const BEHIND_BYTES = 2 * 1024 * 1024;
/** So is one that keeps the output waiting for this long, such as a phone that has gone to sleep. */
const STALL_MS = 2000;
const UNREAD_BYTES = 8 * 1024 * 1024;
/** The cursor's visibility and the mouse's encoding, which the serializer leaves out. */
const UNSERIALIZED_MODES = new Set<unknown>([25, 1006]);

interface Viewer {
  /** Positions in the output. */
  sent: number;
  drawn: number;
  live: boolean;
}

const send = (socket: WebSocket, frame: TerminalFrame) => socket.send(JSON.stringify(frame));

/** What a shell has drawn, kept by a terminal emulator in the hub, and the flow of its output to the viewers. */
export class Screen {
  private readonly emulator: headless.Terminal;
  private readonly serializer = new SerializeAddon();
  private readonly viewers = new Map<WebSocket, Viewer>();
  /** The latest sequence for each of `UNSERIALIZED_MODES`. */
  private readonly modes = new Map<unknown, string>();
  private position = 0;
  private wake: (() => void) | undefined;
  private readonly closer = new AbortController();
  readonly closing = this.closer.signal;
  /** Settles once all of the output is on the screen. */
  readonly complete: Promise<void>;

  constructor(
    private readonly shell: Shell,
    size: TerminalSize,
    private readonly listener: { onOutput(data: Buffer): void; onInput(): void },
  ) {
    this.emulator = new headless.Terminal({
      ...size,
      scrollback: SCROLLBACK_LINES,
      allowProposedApi: true,
      logLevel: 'off',
    });
    this.emulator.loadAddon(this.serializer);
    // A program that asks the terminal something gets one answer, however many viewers there are.
    this.emulator.onData((answer) => answer && this.type(answer));
    for (const final of 'hl') {
      this.emulator.parser.registerCsiHandler({ prefix: '?', final }, (modes) => {
        for (const mode of modes) if (UNSERIALIZED_MODES.has(mode)) this.modes.set(mode, `\x1b[?${mode}${final}`);
        return false;
      });
    }
    setMaxListeners(0, this.closing);
    this.complete = this.pump();
  }

  /** False, and nothing is typed, where the program has left too much unread. */
  type(data: Buffer | string): boolean {
    const { input } = this.shell;
    if (input.writableLength > UNREAD_BYTES) return false;
    if (input.writable) input.write(data);
    this.listener.onInput();
    return true;
  }

  resize({ cols, rows }: TerminalSize): void {
    if (cols === this.emulator.cols && rows === this.emulator.rows) return;
    this.emulator.resize(cols, rows);
    this.shell.resize({ cols, rows });
    for (const socket of this.viewers.keys()) send(socket, { type: 'size', cols, rows });
  }

  attach(socket: WebSocket, position: number | undefined): void {
    const viewer = { sent: this.position, drawn: this.position, live: true };
    this.viewers.set(socket, viewer);
    const { cols, rows } = this.emulator;
    if (position === this.position) send(socket, { type: 'size', cols, rows });
    else this.repaint(socket, viewer);
    this.wake?.();
  }

  drawn(socket: WebSocket, position: number): void {
    const viewer = this.viewers.get(socket);
    if (!viewer) return;
    viewer.drawn = position;
    if (!viewer.live && position >= viewer.sent) this.repaint(socket, viewer);
    this.wake?.();
  }

  detach(socket: WebSocket): void {
    this.viewers.delete(socket);
    this.wake?.();
  }

  /** Lines that the width has wrapped are joined again. */
  text(): string {
    const buffer = this.emulator.buffer.active;
    let text = '';
    for (let row = 0; row < buffer.length; row++) {
      const wraps = buffer.getLine(row + 1)?.isWrapped;
      text += `${buffer.getLine(row)?.translateToString(true)}${wraps ? '' : '\n'}`;
    }
    return text.trimEnd();
  }

  async close(): Promise<void> {
    this.closer.abort();
    await this.shell.hangUp();
    await this.complete;
    this.emulator.dispose();
  }

  private repaint(socket: WebSocket, viewer: Viewer): void {
    const { position, emulator } = this;
    Object.assign(viewer, { sent: position, drawn: position, live: true });
    send(socket, {
      type: 'screen',
      cols: emulator.cols,
      rows: emulator.rows,
      position,
      text: this.serializer.serialize() + [...this.modes.values()].join(''),
    });
  }

  private async pump(): Promise<void> {
    for await (const chunk of this.shell.output as AsyncIterable<Buffer>) {
      for (let start = 0; start < chunk.length; start += SLICE_BYTES) {
        const data = chunk.subarray(start, start + SLICE_BYTES);
        await this.roomForMore();
        // After input the emulator parses at once. Otherwise it sits out a timer, which takes longer than the slice.
        this.emulator.input('');
        await new Promise<void>((resolve) => {
          // In the emulator's callback, so that a screen is always exactly the output up to `position`.
          this.emulator.write(data, () => resolve(this.publish(data)));
        });
        this.listener.onOutput(data);
        await nextTurn();
      }
    }
  }

  private publish(data: Buffer): void {
    this.position += data.length;
    for (const [socket, viewer] of this.viewers) {
      if (viewer.sent - viewer.drawn > BEHIND_BYTES) viewer.live = false;
      if (!viewer.live) continue;
      viewer.sent = this.position;
      socket.send(data);
    }
  }

  private async roomForMore(): Promise<void> {
    for (;;) {
      const live = [...this.viewers.values()].filter((viewer) => viewer.live);
      if (live.length === 0 || live.some(({ sent, drawn }) => sent - drawn < WINDOW_BYTES)) return;
      const cancel = systemClock.after(STALL_MS, () => {
        for (const viewer of live) viewer.live = false;
        this.wake?.();
      });
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
      cancel();
    }
  }
}
