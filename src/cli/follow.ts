import WebSocket from 'ws';
import {
  type Board,
  type Item,
  LiveClient,
  type MessageResult,
  reduceBoard,
  type Sent,
  type Session,
  sessionTopic,
} from '../contract/index.ts';
import { Asker } from './asker.ts';
import type { Connection } from './connection.ts';
import { describeItem } from './describe.ts';
import { followed, goesOn } from './following.ts';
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

/** Of a session that has had a turn. */
async function lastMessage(hub: Connection, id: string, before?: number): Promise<Item & { type: 'message' }> {
  const { items } = await hub.call('session.transcript', { id, before });
  return items.findLast((item) => item.type === 'message') ?? lastMessage(hub, id, items[0]?.n);
}

/**
 * Sees a new session's first turn through on the terminal, and the turns that its subagents, tasks and delegates wake.
 * `send` posts its message. Gives the last turn's result. Ctrl-C stops the session.
 */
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
  const endedTurns = new Set<string>();
  let gone = false;
  let interrupted = false;
  let onChange = () => {};
  const until = (test: () => unknown) =>
    Promise.race([
      failed,
      new Promise<void>((resolve) => {
        onChange = () => test() && resolve();
        onChange();
      }),
    ]);
  const stop = () => {
    interrupted = true;
    onChange();
    call('session.stop', { id }).catch(fail);
  };

  let toldHold: string | undefined;
  /** A limit or Pause-all lasts until the user acts, so a hub that nobody attends gives up. */
  function mindHold({ id: heldId, hold }: Session, { approvals }: Board): void {
    if (hold?.gate !== 'budget' && hold?.gate !== 'paused') return;
    const text = `${hold.text}. See \`crewdeck ${hold.gate === 'paused' ? 'resume' : 'budget'} --help\`.`;
    if (hub.own && !process.stdin.isTTY && !approvals.some(({ sessionId }) => sessionId === heldId))
      call('session.stop', { id: heldId }).catch(fail);
    if (text !== toldHold) note(text);
    toldHold = text;
  }

  live.subscribe('board', (frame) => {
    if (frame.type === 'snapshot') board = frame.board;
    if (frame.type !== 'tails' && board) {
      if (frame.type === 'event') board = reduceBoard(board, frame.event);
      if (frame.type === 'event' && frame.event.type === 'approval.closed') asker.settled(frame.event.approvalId);
      // A hub of its own has no inbox for the others that the session has set going.
      const ids = followed(board, id, hub.own);
      for (const session of board.sessions.filter((other) => ids.has(other.id))) {
        for (const approval of board.approvals)
          if (approval.sessionId === session.id) asker.ask(approval, session.id === id ? undefined : session.title);
        mindHold(session, board);
      }
      onChange();
    }
  });
  if (!quiet) {
    live.subscribe(sessionTopic(id), (frame) => {
      if (frame.type === 'gone') gone = true;
      if (frame.type === 'delta') printer.text(frame.n, frame.offset, frame.text);
      const changed = frame.type === 'event' && frame.event.type === 'item.changed' ? [frame.event.item] : [];
      for (const item of frame.type === 'snapshot' ? frame.transcript.items : changed) {
        printer.item(item);
        if (item.type === 'turn_end') endedTurns.add(item.turnId);
      }
      onChange();
    });
  }

  /** One commit comes as several events, so only the hub can say that the session is at rest. */
  async function untilAtRest(): Promise<void> {
    for (let seen = board; !interrupted && goesOn(await call('board.get', {}), id); seen = board)
      await until(() => interrupted || (board && board !== seen && !goesOn(board, id)));
  }

  const restoreSignals = onSignal(stop);
  try {
    const { messageId } = await send();
    // A stop that overtook the message has stopped nothing.
    if (interrupted) stop();
    const first = await Promise.race([call('message.wait', { id: messageId }), failed]);
    if (first.status === 'paused' || first.status === 'withdrawn') return first;
    await untilAtRest();
    const { turnId, messageId: lastId } = await lastMessage(hub, id);
    const result = await Promise.race([call('message.wait', { id: lastId }), failed]);
    await until(() => quiet || gone || endedTurns.has(turnId));
    const cutShort = interrupted && result.status === 'completed';
    // `session send` may have started a turn on this command's hub, and left.
    await until(() => !hub.own || interrupted || board?.sessions.every(({ turn }) => !turn));
    return cutShort ? { ...result, status: 'stopped' } : result;
  } finally {
    restoreSignals();
    asker.close();
    live.close();
  }
}
