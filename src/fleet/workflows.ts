import { proxyActivities } from '@temporalio/workflow';

// This runs in Temporal's sandbox. Whatever it takes or gives is stored in Temporal's history, so that is ids alone.

export interface Activities {
  /** Gives the step's worker a checkout on this runner, until the hub has no more use for it. */
  seatWorker(workerId: string): Promise<void>;
}

/** One step of a card. It takes as long as its agent and the user do, so only a missed heartbeat ends an attempt. */
export function cardStep(workerId: string, heartbeatMs: number): Promise<void> {
  const { seatWorker } = proxyActivities<Activities>({
    startToCloseTimeout: '365 days',
    heartbeatTimeout: heartbeatMs,
    retry: { initialInterval: '1 second', maximumInterval: '15 seconds' },
  });
  return seatWorker(workerId);
}
