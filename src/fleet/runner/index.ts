import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { ApplicationFailure, Context } from '@temporalio/activity';
import { bundleWorkflowCode, DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { messageOf, oneLine, Refusal } from '../../contract/index.ts';
import { taskQueueOf, temporalSettings } from '../temporal.ts';
import type { Activities } from '../workflows.ts';
import { serveAttempt } from './attempt.ts';
import { type Link, openLink } from './link.ts';
import { openSite, type Site } from './site.ts';

const REDIAL_MS = { first: 250, most: 10_000 };
const BEATS = 4;

export interface RunnerOptions {
  hub: URL;
  token: string;
  pool: string;
  name: string;
  slots: number;
  dataDir: string;
  env: Record<string, string>;
  /** It takes no more steps, and ends with the last that it has. */
  drain: AbortSignal;
  /** It gives its steps up at once. Abort `drain` too. */
  quit: AbortSignal;
  say(news: string): void;
}

function activitiesOver(site: Site, link: Link): Activities {
  return {
    async seatWorker(workerId) {
      const activity = Context.current();
      const { attempt, workflowExecution, heartbeatTimeoutMs = 0 } = activity.info;
      const beats = setInterval(() => activity.heartbeat(), heartbeatTimeoutMs / BEATS);
      const claim = { workerId, attempt, runId: workflowExecution?.runId ?? '' };
      const done = await serveAttempt(site, link, claim, activity.cancellationSignal).catch(() => false);
      clearInterval(beats);
      if (done) return;
      // A failure is stored in Temporal's history, so it gives neither a reason nor a stack with this machine's paths.
      throw Object.assign(ApplicationFailure.retryable('The attempt ended.', 'AttemptEnded'), { stack: '' });
    },
  };
}

async function reachTemporal({ env, say }: RunnerOptions) {
  const logger = new DefaultLogger('ERROR', ({ message }) => say(`Temporal: ${oneLine(message, 300)}`));
  Runtime.install({
    logger,
    shutdownSignals: [],
    telemetryOptions: { logging: { filter: { core: 'ERROR' }, forward: {} } },
  });
  const { namespace, connection: settings } = await temporalSettings(env);
  const connection = await NativeConnection.connect(settings).catch((error: unknown) => {
    const why = oneLine(messageOf(error), 300);
    throw new Refusal(
      'unreachable',
      `Temporal at ${settings.address} cannot be reached. Check TEMPORAL_ADDRESS. ${why}`,
    );
  });
  const workflowsPath = fileURLToPath(new URL('./workflows.js', import.meta.url));
  return { namespace, connection, workflowBundle: await bundleWorkflowCode({ workflowsPath, logger }) };
}

/** Takes steps from Temporal for as long as the link lasts, and no longer: without its hub it could do nothing with them. */
async function work(
  site: Site,
  link: Link,
  temporal: Awaited<ReturnType<typeof reachTemporal>>,
  options: RunnerOptions,
) {
  const { pool, slots, drain, quit, say, name, hub } = options;
  const worker = await Worker.create({
    ...temporal,
    identity: site.runnerId,
    taskQueue: taskQueueOf(pool),
    activities: activitiesOver(site, link),
    maxConcurrentActivityTaskExecutions: slots,
    maxConcurrentActivityTaskPolls: 1,
    // Each step sets its own pace. Temporal would hold a beat back for four fifths of the timeout.
    maxHeartbeatThrottleInterval: 100,
    // A workflow that was cached here would wait for this runner after its death.
    maxCachedWorkflows: 0,
    shutdownGraceTime: '365 days',
  });
  const running = worker.run();
  const stop = () => {
    link.beat();
    if (worker.getState() === 'RUNNING') worker.shutdown();
  };
  const ending = AbortSignal.any([drain, link.lost]);
  ending.addEventListener('abort', stop);
  link.lost.addEventListener('abort', () => {
    if (!drain.aborted) say('The link to the hub has ended, and with it every step here.');
  });
  quit.addEventListener('abort', link.close, { signal: link.lost });
  if (ending.aborted) stop();
  else say(`${name} has joined the pool ${pool} at ${hub.origin}, with ${slots} ${slots === 1 ? 'slot' : 'slots'}.`);
  await running.finally(() => ending.removeEventListener('abort', stop));
}

/** Works for a hub until it has drained. Throws if the hub refuses it. */
export async function runRunner(options: RunnerOptions): Promise<void> {
  const { hub, token, name, pool, slots, drain, say } = options;
  if (process.platform === 'win32') throw new Refusal('invalid', 'A runner needs Linux, macOS or WSL.');
  const site = await openSite(options.dataDir, options.env);
  const { runnerId, host } = site;
  const { home, privateDir } = host;
  const greeting = { runnerId, name, pool, slots, cores: availableParallelism(), home, privateDir };
  let temporal: Awaited<ReturnType<typeof reachTemporal>> | undefined;
  try {
    temporal = await reachTemporal(options);
    for (let failures = 0; !drain.aborted; failures++) {
      const link = await openLink(hub, token, greeting, drain).catch((error: unknown) => {
        if (error instanceof Refusal) throw error;
        if (failures <= 1) say(`The hub at ${hub.origin} cannot be reached, and is tried again: ${messageOf(error)}`);
      });
      if (link) {
        failures = 0;
        await work(site, link, temporal, options).finally(link.close);
      }
      const waitMs = Math.min(REDIAL_MS.first * 2 ** failures, REDIAL_MS.most);
      await sleep(waitMs, undefined, { signal: drain }).catch(() => {});
    }
  } finally {
    await site.close();
    await temporal?.connection.close();
  }
}
