import { eq } from 'drizzle-orm';
import type { Secrets } from '../connections/index.ts';
import { type Channel, type Handlers, messageOf, type Notice, Refusal } from '../contract/index.ts';
import { type Clock, newId, reportFault, type Store, systemClock, within } from '../store/index.ts';
import { deliver, type Outcome } from './deliver.ts';
import { digestOf } from './digest.ts';
import { type Address, type ChannelRow, channels, pushIdentity } from './tables.ts';

const RETRY_MS = [10_000, 60_000, 600_000];
/** How long a shutdown waits for the messages that are on their way. */
const CLOSE_MS = 3000;
const TEST: Notice = { kind: 'approval', title: 'Crewdeck', body: 'Notifications reach you here.', path: '/' };

const view = ({ address, deviceId: _, ...channel }: ChannelRow): Channel => ({
  ...channel,
  push: channel.type === 'browser' && address !== null,
});

/** The places that the user has asked to be notified at. */
export function createChannels(store: Store, clock: Clock, secrets: Secrets, hubUrl: () => string) {
  const { db } = store;
  let closed = false;
  const underWay = new Set<Promise<unknown>>();
  const all = () => db.select().from(channels).all();
  const find = (id: string) => db.select().from(channels).where(eq(channels.id, id)).get();
  const seal = (address: Address) => secrets.seal(address);
  const changed = () => store.emit('board', { type: 'list.changed', resource: 'channel' });

  function identity() {
    const pair = db.select().from(pushIdentity).get();
    return pair && { ...pair, privateKey: secrets.open(pair.privateKey, "The hub's push key") };
  }

  function row(id: string): ChannelRow {
    const found = find(id);
    if (!found) throw new Refusal('not_found', `id: there is no channel "${id}".`, 'id');
    return found;
  }

  function add(values: Omit<typeof channels.$inferInsert, 'id'>): Channel {
    changed();
    return view(
      db
        .insert(channels)
        .values({ ...values, id: newId('n') })
        .returning()
        .get(),
    );
  }

  function update(id: string, changes: Partial<ChannelRow>): void {
    store.transaction(() => {
      db.update(channels)
        .set({ id, ...changes })
        .where(eq(channels.id, id))
        .run();
      changed();
    });
  }

  /** Gives the problem of the first try. Those in `retries` follow in the background. */
  async function send(channel: ChannelRow, notices: [Notice, ...Notice[]], retries: number[]): Promise<string | null> {
    const digest = digestOf(newId('d'), notices);
    if (channel.type === 'browser') store.emit('board', { type: 'digest.sent', channelId: channel.id, digest });

    async function attempt([wait, ...later]: number[]): Promise<string | null> {
      const current = closed ? undefined : find(channel.id);
      if (!current?.address) return null;
      let outcome: Outcome;
      try {
        const address = secrets.open(current.address, 'Its address');
        outcome = await deliver(current, address, {
          digest,
          notices,
          hubUrl: hubUrl(),
          identity: address.pushKeys && identity(),
        });
      } catch (error) {
        outcome = { problem: messageOf(error), again: false, gone: false };
      }
      const { problem } = outcome;
      if (closed) return problem;
      if (problem !== null && outcome.gone && current.type === 'browser') {
        update(current.id, { address: null, problem: 'The browser has ended its push subscription.' });
      } else if (problem !== current.problem) update(current.id, { problem });
      if (problem !== null && outcome.again && wait) clock.after(wait, () => void attempt(later).catch(reportFault));
      return problem;
    }
    return attempt(retries);
  }

  const handlers = {
    'channel.list': () => all().map(view),
    'channel.addWebhook': ({ url, format, kinds }) =>
      add({ name: new URL(url).host, type: format, address: seal({ url }), kinds }),
    'channel.addBrowser': (browser, { credential }) => add({ ...browser, type: 'browser', deviceId: credential?.id }),
    'channel.update': ({ id, kinds, subscription }, { credential }) => {
      if (subscription !== undefined && row(id).type !== 'browser')
        throw new Refusal('invalid', 'subscription: only a browser has one.', 'subscription');
      const push = subscription !== undefined && {
        address: subscription && seal({ url: subscription.endpoint, pushKeys: subscription.keys }),
        problem: null,
        ...(subscription && { deviceId: credential?.id }),
      };
      update(row(id).id, { kinds, ...push });
      return view(row(id));
    },
    'channel.test': async ({ id }) => {
      const problem = await send(row(id), [TEST], []);
      if (problem) throw new Refusal('conflict', problem);
      return null;
    },
    'channel.remove': ({ id }) => {
      db.delete(channels)
        .where(eq(channels.id, row(id).id))
        .run();
      changed();
      return null;
    },
    'channel.pushKey': async () => {
      const { generateVAPIDKeys } = await import('web-push');
      try {
        const publicKey = identity()?.publicKey;
        if (publicKey) return { publicKey };
      } catch {
        // It was sealed with a key that is lost.
        db.delete(pushIdentity).run();
      }
      const { publicKey, privateKey } = generateVAPIDKeys();
      db.insert(pushIdentity)
        .values({ publicKey, privateKey: secrets.seal(privateKey) })
        .run();
      return { publicKey };
    },
  } satisfies Partial<Handlers>;

  return {
    handlers,
    wants: ({ kind }: Notice): boolean => all().some(({ kinds }) => kinds.includes(kind)),
    /** One message to each channel, of the notices that it has asked for. */
    broadcast(notices: Notice[]): void {
      for (const channel of all()) {
        const [first, ...rest] = notices.filter(({ kind }) => channel.kinds.includes(kind));
        if (!first) continue;
        const sent: Promise<unknown> = send(channel, [first, ...rest], RETRY_MS)
          .catch(reportFault)
          .finally(() => underWay.delete(sent));
        underWay.add(sent);
      }
    },
    forgetDevice(deviceId: string): void {
      if (db.delete(channels).where(eq(channels.deviceId, deviceId)).run().changes > 0) changed();
    },
    async close(): Promise<void> {
      closed = true;
      await within(systemClock, CLOSE_MS, Promise.all(underWay));
    },
  };
}
