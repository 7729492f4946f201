import WebSocket from 'ws';
import {
  type Board,
  type Item,
  LiveClient,
  type MessageResult,
  reduceBoard,
  type Sent,
  sessionTopic,
} from '../contract/index.ts';
import { Asker } from './asker.ts';
import type { Connection } from './connection.ts';
import { describeItem } from './describe.ts';
import { note, plain } from './output.ts';
import { onSignal } from './signals.ts';

/** Prints the agent's words on standard output as they come, and what it does on standard error. */
function createPrinter() {
  /** How much of each text has been printed. */
  const printed = new Map<number, number>();
  const noted = new Set<number>();
  let midLine = false;
  const endLine = () => {
    if (midLine) process.stdout.write('\n');
    midLine = false;
  };
  function text(n: number, offset: number, more: string): void {
    const done = printed.get(n);
    if (done === undefined || offset + more.length <= done) return;
    printed.set(n, offset + more.length);
    process.stdout.write(plain(more.slice(done - offset)));
    midLine = !more.endsWith('\n');
  }
  function item(changed: Item): void {
    if (changed.type === 'text' && changed.parent === null) {
      printed.set(changed.n, printed.get(changed.n) ?? 0);
      text(changed.n, 0, changed.text);
      if (!changed.streaming) endLine();
    } else if (
      changed.type === 'tool' ? changed.status !== 'running' : !('streaming' in changed) && changed.type !== 'message'
    ) {
      if (noted.has(changed.n)) return;
      noted.add(changed.n);
      endLine();
      note(describeItem(changed));
    }
  }
  return { text, item };
}

/** Sees a new session's first turn through on the terminal. `send` posts its message. Ctrl-C stops the turn. */
export async function runTurn(
  hub: Connection,
  { id, send }: { id: string; send(): Promise<Sent> },
  { quiet }: { quiet: boolean },
): Promise<MessageResult> {
  const { call } = hub;
  const live = new LiveClient({ ...hub, WebSocket });
  const printer = createPrinter();
  let fail!: (error: unknown) => void;
  const failed = new Promise<never>((_, reject) => {
    fail = reject;
  });
  const asker = new Asker(hub, fail);
  let board: Board | undefined;
  let onBoard = () => {};

  let toldHold: string | undefined;
  /** A limit or Pause-all lasts until the user acts, so a hub that nobody attends gives up. */
  function mindHold({ sessions, approvals }: Board): void {
    const hold = sessions.find((session) => session.id === id)?.hold;
    if (hold?.gate !== 'budget' && hold?.gate !== 'paused') return;
    const text = `${hold.text}. See \`crewdeck ${hold.gate === 'paused' ? 'resume' : 'budget'} --help\`.`;
    if (hub.own && !process.stdin.isTTY && !approvals.some(({ sessionId }) => sessionId === id))
      call('session.stop', { id }).catch(fail);
    if (text !== toldHold) note(text);
    toldHold = text;
  }

  live.subscribe('board', (frame) => {
    if (frame.type === 'snapshot') board = frame.board;
    if (frame.type !== 'tails' && board) {
      if (frame.type === 'event') board = reduceBoard(board, frame.event);
      if (frame.type === 'event' && frame.event.type === 'approval.closed') asker.settled(frame.event.approvalId);
      for (const approval of board.approvals) if (approval.sessionId === id) asker.ask(approval);
      mindHold(board);
      onBoard();
    }
  });
  const printedAll = new Promise<void>((resolve) => {
    if (quiet) return resolve();
    live.subscribe(sessionTopic(id), (frame) => {
      if (frame.type === 'gone') resolve();
      if (frame.type === 'delta') printer.text(frame.n, frame.offset, frame.text);
      const changed = frame.type === 'event' && frame.event.type === 'item.changed' ? [frame.event.item] : [];
      for (const item of frame.type === 'snapshot' ? frame.transcript.items : changed) {
        printer.item(item);
        if (item.type === 'turn_end') resolve();
      }
    });
  });

  let interrupted = false;
  const stop = () => {
    interrupted = true;
    onBoard();
    call('session.stop', { id }).catch(fail);
  };
  const restoreSignals = onSignal(stop);
  try {
    const { messageId } = await send();
    // A stop that overtook the message has stopped nothing.
    if (interrupted) stop();
    const result = await Promise.race([call('message.wait', { id: messageId }), failed]);
    if (result.status !== 'paused' && result.status !== 'withdrawn') await printedAll;
    // `session send` may have started a turn on this command's hub, and left.
    await new Promise<void>((resolve) => {
      onBoard = () => (!hub.own || interrupted || board?.sessions.every(({ turn }) => !turn)) && resolve();
      onBoard();
    });
    return result;
  } finally {
    restoreSignals();
    asker.close();
    live.close();
  }
}
