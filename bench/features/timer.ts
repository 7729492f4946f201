import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { cpuMs, now, percentile, timed } from '../measure.ts';

const RUNS = 3;
const PATIENCE_MS = 60_000;

export interface Timing {
  feature: string;
  name: string;
  ms: number;
  /** The hub's own processor time for one run, in steps of 10 ms. */
  cpuMs: number;
  /** The hub's peak resident memory, and how far that is above what it had before. */
  peakMiB: number;
  addedMiB: number;
  /** The size of the reply, where there is one. */
  replyKB?: number;
}

const peakOf = (pid: number) => Number(/^VmHWM:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;

/** Collects one part's timings. With `only`, the others run once, for what they leave behind, and are not kept. */
export function createTimer(pid: number, only?: RegExp) {
  const timings: Timing[] = [];
  /** Keeps the median of `sample`, which gives a time in ms. */
  async function record(feature: string, name: string, sample: (run: number) => Promise<number>, runs = RUNS) {
    const wanted = !only || only.test(`${feature} ${name}`);
    // Linux sets the peak back to what is resident now.
    writeFileSync(`/proc/${pid}/clear_refs`, '5');
    const [before, cpuBefore, values] = [peakOf(pid), cpuMs(pid), []];
    for (let run = 0; run < (wanted ? runs : 1); run++)
      values.push(await sample(run).catch((cause) => Promise.reject(new Error(`${name} failed`, { cause }))));
    const [ms, peakMiB] = [percentile(values, 0.5), peakOf(pid)];
    if (wanted)
      timings.push({ feature, name, ms, cpuMs: (cpuMs(pid) - cpuBefore) / runs, peakMiB, addedMiB: peakMiB - before });
  }
  /** Times `work` whole, and gives its last result. */
  async function time<T>(feature: string, name: string, work: () => Promise<T>, runs = RUNS) {
    let result: T;
    const kept = timings.length;
    const sample = () =>
      timed(async () => {
        result = await work();
      });
    await record(feature, name, sample, runs);
    const text = typeof result === 'string' ? result : JSON.stringify(result);
    if (timings[kept] && text) timings[kept].replyKB = text.length / 1000;
    return result;
  }
  return { timings, record, time };
}

export type Timer = ReturnType<typeof createTimer>;

/** Gives the first truthy result of `look`. For waits between timings. */
export async function until<T>(look: () => T | Promise<T>): Promise<T> {
  for (const deadline = now() + PATIENCE_MS; now() < deadline; await sleep(5)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`It never came to be: ${look}`);
}
