export interface Clock {
  now(): number;
  /** Runs `task` once after `ms`. Returns the way to cancel it. */
  after(ms: number, task: () => void): () => void;
}

const MAX_TIMEOUT = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: Date.now,
  after(ms, task) {
    const timer = setTimeout(task, Math.min(ms, MAX_TIMEOUT)).unref();
    return () => clearTimeout(timer);
  },
};

/** The result, or undefined if it takes longer than `ms`. */
export function within<T>(clock: Clock, ms: number, result: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    result.then(resolve, reject).finally(clock.after(ms, () => resolve(undefined)));
  });
}
