import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import type * as z from 'zod';
import manifest from '../../../package.json' with { type: 'json' };
import type { Machine } from '../../contract/index.ts';
import { MAX_FRAME_BYTES, Peer } from '../peer.ts';
import { type Greeting, greeting, hubLink, LINK_CHANNEL, PROTOCOL } from '../protocol.ts';

export type Claim = z.output<typeof hubLink.claim.input>;

export interface Joined extends Greeting, Pick<Machine, 'version' | 'load' | 'draining' | 'connectedAt'> {
  peer: Peer;
}

interface Listener {
  changed(): void;
  left(machine: Joined): void;
  claim(machine: Joined, claim: Claim): Promise<boolean>;
}

/** Temporal moves a silent runner's steps. Its socket is only tidied away, well after that. */
const SILENT_HEARTBEATS = 4;

/** The runners' sockets. */
export class Machines {
  private readonly server = new WebSocketServer({ noServer: true, maxPayload: MAX_FRAME_BYTES });
  private readonly joined = new Map<WebSocket, Joined>();

  constructor(
    private readonly heartbeatMs: number,
    private readonly listener: Listener,
  ) {}

  get all(): Joined[] {
    return [...this.joined.values()];
  }

  accept(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    this.server.handleUpgrade(request, socket, head, (opened) => this.serve(opened));
  }

  close(): void {
    this.server.close();
    for (const socket of this.server.clients) socket.terminate();
  }

  private serve(socket: WebSocket): void {
    const { joined, listener, heartbeatMs } = this;
    const silence = setTimeout(() => socket.terminate(), heartbeatMs * SILENT_HEARTBEATS).unref();
    const peer = new Peer(socket, () => {
      clearTimeout(silence);
      const machine = joined.get(socket);
      joined.delete(socket);
      if (machine) listener.left(machine);
    });
    function own(): Joined {
      const machine = joined.get(socket);
      if (!machine) throw new Error('Say hello first.');
      return machine;
    }

    peer.open(LINK_CHANNEL, {}, hubLink, {
      hello({ protocol, version, greeting: said }) {
        if (protocol !== PROTOCOL) {
          throw new Error(
            `This runner is Crewdeck ${version} and speaks protocol ${protocol}; the hub is ${manifest.version} and speaks ${PROTOCOL}. Install the hub's version here.`,
          );
        }
        if (joined.has(socket)) throw new Error('It has said hello already.');
        const facts = greeting.parse(said);
        // Its earlier socket may have been cut without a word.
        for (const [earlier, { runnerId }] of joined) if (runnerId === facts.runnerId) earlier.terminate();
        joined.set(socket, { ...facts, version, peer, load: 0, draining: false, connectedAt: Date.now() });
        listener.changed();
        return { heartbeatMs };
      },
      beat({ load: exact, draining }) {
        const machine = own();
        silence.refresh();
        const load = Math.round((exact / machine.cores) * 10) / 10;
        if (load === machine.load && draining === machine.draining) return;
        Object.assign(machine, { load, draining });
        listener.changed();
      },
      claim: (claim) => listener.claim(own(), claim),
    });
  }
}
