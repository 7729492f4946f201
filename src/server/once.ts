import { eq, lt } from 'drizzle-orm';
import { Refusal } from '../contract/index.ts';
import { type Clock, reportFault, type Store } from '../store/index.ts';
import { replies } from './tables.ts';

const REPLY_MS = 24 * 60 * 60_000;
/** Stands for the reply of a mutation that has begun and not ended. */
const BEGUN = '';

/** Gives the function that runs a mutation at most once for each idempotency key, and gives its result as JSON. */
export function createOnce(store: Store, clock: Clock) {
  const { db } = store;
  const underWay = new Map<string, Promise<string>>();

  function remember(key: string, request: string, json: string): void {
    db.delete(replies)
      .where(lt(replies.at, clock.now() - REPLY_MS))
      .run();
    db.insert(replies).values({ key, request, json, at: clock.now() }).run();
  }

  /** A mutation that failed may be tried again. Its caller hears what happened even if that cannot be stored. */
  function settle(key: string, json: string | undefined): void {
    const own = eq(replies.key, key);
    underWay.delete(key);
    if (!store.sqlite.open) return;
    try {
      (json ? db.update(replies).set({ json }).where(own) : db.delete(replies).where(own)).run();
    } catch (error) {
      reportFault(error);
    }
  }

  async function finish(key: string, result: Promise<unknown>): Promise<string> {
    let json: string | undefined;
    try {
      json = JSON.stringify(await result);
      return json;
    } finally {
      settle(key, json);
    }
  }

  return (key: string, request: string, run: () => unknown): string | Promise<string> => {
    const earlier = db.select().from(replies).where(eq(replies.key, key)).get();
    if (earlier && earlier.request !== request) {
      throw new Refusal('conflict', 'This Idempotency-Key was used for a different request.');
    }
    const reply = underWay.get(key) ?? earlier?.json;
    if (reply === BEGUN) {
      throw new Refusal('conflict', 'Crewdeck stopped during this, which may have taken effect. Look, then try again.');
    }
    if (reply) return reply;
    const result = store.transaction(() => {
      const value = run();
      const json = value instanceof Promise ? BEGUN : JSON.stringify(value);
      remember(key, request, json);
      return value instanceof Promise ? value : json;
    });
    if (typeof result === 'string') return result;
    const json = finish(key, result);
    underWay.set(key, json);
    return json;
  };
}
