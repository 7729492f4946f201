import WebSocket from 'ws';
import { LiveClient, Refusal, type ServerFrame, sessionTopic } from '../contract/index.ts';
import { readAddress } from '../server/address.ts';
import { connect } from './connection.ts';
import { note, printJson } from './output.ts';
import { onSignal } from './signals.ts';

function lineOf(frame: ServerFrame) {
  if (frame.type === 'event') return { ...frame.event, seq: frame.seq };
  if (frame.type !== 'snapshot') return undefined;
  const { topic: _, ...snapshot } = frame;
  return snapshot;
}

/** Prints a snapshot and then each event. Where events were missed, as across a restart, a new snapshot comes. */
export async function streamEvents(dataDir: string, { session, type: types }: { session?: string; type?: string[] }) {
  const first = connect(dataDir);
  if (session) await first.call('session.get', { id: session });
  const isWanted = (type: string) => !types || types.some((wanted) => `${type}.`.startsWith(`${wanted}.`));
  let lost = false;
  const live = new LiveClient({
    // Read at each try, as a hub that starts again has a new token and may have a new port.
    get url() {
      return (readAddress(dataDir) ?? first).url;
    },
    get token() {
      return (readAddress(dataDir) ?? first).token;
    },
    WebSocket,
    onStatus(connected) {
      if (connected === lost) note(connected ? 'The hub is back.' : 'The hub has gone. Waiting for it.');
      lost = !connected;
    },
  });
  await new Promise<void>((resolve, reject) => {
    onSignal(resolve);
    // A reader such as `head` has seen enough.
    process.stdout.once('error', () => resolve());
    live.subscribe(session ? sessionTopic(session) : 'board', (frame) => {
      if (frame.type === 'gone') reject(new Refusal('not_found', 'The session was deleted.'));
      const line = lineOf(frame);
      if (line && isWanted(line.type)) printJson(line);
    });
  }).finally(() => live.close());
}
