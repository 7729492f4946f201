import { once } from 'node:events';
import { join } from 'node:path';
import { newId, reportFault } from '../../store/index.ts';
import type { Call } from '../peer.ts';
import { decodeChange, hubAttempt, runnerAttempt } from '../protocol.ts';
import { hostAgent } from './agent.ts';
import { Checkout } from './checkout.ts';
import type { Link } from './link.ts';
import type { Site } from './site.ts';

const aborted = (signal: AbortSignal) => (signal.aborted ? Promise.resolve() : once(signal, 'abort'));

/** The attempt that has each card's folder. The promise settles once it has cleared up. */
const holders = new Map<string, { abort: AbortController; cleared: Promise<void> }>();

/**
 * Serves one attempt at a step until the hub ends it, the link is lost or `signal` aborts. Says whether the step is
 * over. By then no process of it is left.
 */
export async function serveAttempt(
  site: Site,
  link: Link,
  claim: { workerId: string; runId: string; attempt: number },
  signal: AbortSignal,
): Promise<boolean> {
  const { host } = site;
  const name = newId('attempt');
  const files = join(site.dataDir, 'files', name);
  const checkout = new Checkout(site);
  const agents: (() => Promise<void>)[] = [];
  const abort = new AbortController();
  const over = aborted(AbortSignal.any([signal, link.lost, abort.signal]));
  const onDisk = <T>(work: () => Promise<T>) => site.serially(name, work);
  let done = false;
  let cardId = '';

  async function shell(
    { command, ...options }: { command: string; cwd: string; launcher: string[]; env?: object },
    call: Call,
  ) {
    const family = site.processes.branch();
    const env = { ...options.env, ...family.env };
    return host
      .shell(command, { ...options, env, signal: call.signal, onOutput: call.progress })
      .finally(() => family.kill());
  }

  const channel = link.peer.open(name, hubAttempt, runnerAttempt, {
    cached: (base) => checkout.cached(base),
    pack: (piece) => onDisk(() => checkout.addToPack(Buffer.from(piece, 'base64'))),
    changes: (batch) => checkout.addChanges(batch.map(decodeChange)),
    checkOut(base) {
      const earlier = holders.get(base.cardId);
      earlier?.abort.abort();
      cardId = base.cardId;
      holders.set(cardId, { abort, cleared });
      return onDisk(async () => {
        await earlier?.cleared;
        return { ...(await checkout.make(base)), files };
      });
    },
    begin: () => onDisk(() => checkout.begin()),
    collect: () => onDisk(() => checkout.collect()),
    stat: host.stat,
    list: host.list,
    resolve: (path) => host.resolve(path),
    confine: (access, call) =>
      host.sandbox.around(access, async (launcher) => {
        call.progress(JSON.stringify(launcher));
        await aborted(call.signal);
      }),
    shell,
    attach: ({ path, data }) => onDisk(() => host.write(path, { mode: 0o100600, data: Buffer.from(data, 'base64') })),
    open: (request) => void agents.push(hostAgent(site, link.peer, request)),
    end(how) {
      done = how.done;
      abort.abort();
    },
  });

  const cleared: Promise<void> = over
    .then(async () => {
      channel.tell('quit', null);
      channel.close();
      await Promise.all(agents.map((end) => end()));
      await onDisk(() => Promise.all([checkout.discard(), host.remove(files)]));
    })
    .catch(reportFault)
    .then(() => void (holders.get(cardId)?.abort === abort && holders.delete(cardId)));

  link.channel.call('claim', { channel: name, ...claim }).then(
    (wanted) => {
      if (wanted) return;
      done = true;
      abort.abort();
    },
    () => abort.abort(),
  );
  await cleared;
  return done;
}
