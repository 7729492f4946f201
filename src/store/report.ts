import { storageTrouble } from './trouble.ts';

const REPEAT_MS = 60_000;
let toldTroubleAt = 0;

/** Logs a fault that no caller is there to receive. A full disk fails every write, and is told of once a minute. */
export function reportFault(error: unknown): void {
  const trouble = storageTrouble(error);
  if (trouble && Date.now() - toldTroubleAt < REPEAT_MS) return;
  if (trouble) toldTroubleAt = Date.now();
  const text = trouble?.message ?? (error instanceof Error ? error.stack : String(error));
  console.error(`${new Date().toISOString()} crewdeck:`, text);
}
