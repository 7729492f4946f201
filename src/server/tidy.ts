import { reportFault, type Store, systemClock } from '../store/index.ts';

const QUIET_MS = 8000;

/** Only this collection also shrinks the young generation, which V8 otherwise keeps at the size of the busiest moment. */
async function collect(): Promise<void> {
  const { Session } = await import('node:inspector/promises');
  const session = new Session();
  session.connect();
  // Not from within the reply, while V8 is still using the session.
  await session.post('HeapProfiler.collectGarbage').finally(() => setImmediate(() => session.disconnect()));
}

/** Gives memory back once nothing has happened for a while, when its pause delays nobody. Returns the way to stop. */
export function tidyWhenQuiet(store: Store, isBusy: () => boolean): () => void {
  let cancel = () => {};
  const unlisten = store.listen(() => {
    cancel();
    cancel = systemClock.after(QUIET_MS, () => isBusy() || collect().catch(reportFault));
  });
  return () => {
    unlisten();
    cancel();
  };
}
