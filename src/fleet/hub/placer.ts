import type { Client } from '@temporalio/client';
import { messageOf } from '../../contract/index.ts';
import { assertInstalled, taskQueueOf, temporalSettings } from '../temporal.ts';
import type { cardStep } from '../workflows.ts';
import type { Claim } from './machines.ts';

const CALL_MS = 5000;

const workflowIdOf = (workerId: string) => `crewdeck-step-${workerId}`;

const CANCELLED = { code: 1, details: 'The hub is shutting down.' };

/** As much of a gRPC call as a retry uses. */
const cancelledCall = () =>
  ({
    start: (_: unknown, listener: { onReceiveStatus(status: object): void }) => listener.onReceiveStatus(CANCELLED),
    sendMessage() {},
    halfClose() {},
  }) as never;

const GRPC = { deadlineExceeded: 4, permissionDenied: 7, unavailable: 14, unauthenticated: 16 };

/** A call is retried until its deadline, so gRPC's own words for a server that is down tell only of that deadline. */
function explain(error: Error): string {
  const { code, details = messageOf(error) } = (error.cause ?? {}) as { code?: number; details?: string };
  if (code === GRPC.deadlineExceeded || code === GRPC.unavailable)
    return 'does not answer. Start it, and waiting cards go on by themselves. If it is running, check TEMPORAL_ADDRESS and the TLS settings, and restart the hub.';
  if (code === GRPC.unauthenticated || code === GRPC.permissionDenied)
    return `refuses the hub. Check TEMPORAL_API_KEY and TEMPORAL_NAMESPACE, and restart the hub. It says: ${details}`;
  return `cannot be used: ${details}`;
}

/** The hub's side of Temporal: one workflow for each step that needs a runner. */
export class Placer {
  private connecting: Promise<{ client: Client; address: string }> | undefined;
  private readonly calls = new Set<AbortController>();
  private closed = false;

  constructor(
    private readonly env: Record<string, string>,
    private readonly heartbeatMs: number,
  ) {}

  /** Starts the step's workflow unless it is running. `ended` settles once it is over, or Temporal stops answering. */
  async start(workerId: string, pool: string): Promise<{ ended: Promise<unknown> }> {
    const handle = await this.ask(({ workflow }) =>
      workflow.start<typeof cardStep>('cardStep', {
        workflowId: workflowIdOf(workerId),
        workflowIdConflictPolicy: 'USE_EXISTING',
        taskQueue: taskQueueOf(pool),
        // A frozen runner may have taken one of these too.
        workflowTaskTimeout: Math.min(this.heartbeatMs, 10_000),
        args: [workerId, this.heartbeatMs],
      }),
    );
    const { client } = await this.connect();
    return { ended: this.untilClosed(client, () => handle.result()) };
  }

  async cancel(workerId: string): Promise<void> {
    await this.ask(({ workflow }) => workflow.getHandle(workflowIdOf(workerId)).cancel());
  }

  /** The fence: whether Temporal has given this very attempt to this runner, and none since. */
  async isCurrent({ workerId, runId, attempt }: Claim, runnerId: string): Promise<boolean> {
    const now = await this.ask(({ workflow }) => workflow.getHandle(workflowIdOf(workerId)).describe());
    const [activity] = now.raw.pendingActivities ?? [];
    return now.runId === runId && activity?.attempt === attempt && activity.lastWorkerIdentity === runnerId;
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const call of this.calls) call.abort();
    await this.connecting?.then(
      ({ client }) => client.connection.close(),
      () => {},
    );
  }

  private async ask<T>(question: (client: Client) => Promise<T>): Promise<T> {
    const { client, address } = await this.connect();
    return this.untilClosed(client, () => client.withDeadline(Date.now() + CALL_MS, () => question(client))).catch(
      (error: Error) => {
        throw new Error(`Temporal at ${address} ${explain(error)}`);
      },
    );
  }

  /** The client never takes its listeners off a signal, so each call has one of its own. */
  private async untilClosed<T>(client: Client, call: () => Promise<T>): Promise<T> {
    if (this.closed) throw new Error(CANCELLED.details);
    const abort = new AbortController();
    this.calls.add(abort);
    return client.withAbortSignal(abort.signal, call).finally(() => this.calls.delete(abort));
  }

  private connect() {
    this.connecting ??= (async () => {
      assertInstalled('hub');
      const [
        { Client, Connection, defaultGrpcRetryOptions, makeGrpcRetryInterceptor },
        { namespace, connection: settings },
      ] = await Promise.all([import('@temporalio/client'), temporalSettings(this.env)]);
      const retrying = makeGrpcRetryInterceptor(defaultGrpcRetryOptions());
      const connection = Connection.lazy({
        ...settings,
        // By itself, gRPC waits up to two minutes before it looks for a restarted server.
        channelArgs: { 'grpc.max_reconnect_backoff_ms': 3000 },
        // The client's retry timer outlives `close`, and a call on the closed channel would throw from that timer.
        interceptors: [(call, next) => retrying(call, (again) => (this.closed ? cancelledCall() : next(again)))],
      });
      return { client: new Client({ connection, namespace, identity: 'crewdeck-hub' }), address: settings.address };
    })().catch((error: unknown) => {
      this.connecting = undefined;
      throw error;
    });
    return this.connecting;
  }
}
