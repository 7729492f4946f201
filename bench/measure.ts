import { readFileSync } from 'node:fs';
import { processTable } from '../src/providers/process-table.ts';

export interface Row {
  measure: string;
  value: number;
  /** What the target is a multiple of, from the same run. Without a value, that baseline was not run. */
  baseline?: { name: string; value?: number };
  /** At most this, or this multiple of the baseline. */
  target?: number;
  /** The target is the least, and not the most. */
  atLeast?: boolean;
}

const RUNS = 5;

/** Comparable between processes on one machine. */
export const now = () => performance.timeOrigin + performance.now();

export function percentile(values: number[], share: number) {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
}

export async function median(sample: (run: number) => Promise<number>, runs = RUNS) {
  const values = [];
  for (let run = 0; run < runs; run++) values.push(await sample(run));
  return percentile(values, 0.5);
}

export async function timed(work: () => unknown) {
  const start = now();
  await work();
  return now() - start;
}

/** The proportional set size of processes and all their descendants, in MiB. Linux only. */
export async function pss(...roots: number[]) {
  const table = await processTable();
  const family = new Set(roots);
  for (const member of family) for (const { pid, parent } of table) if (parent === member) family.add(pid);
  const sizes = [...family].map((pid) =>
    Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1] ?? 0),
  );
  return sizes.reduce((sum, size) => sum + size) / 1024;
}

/** The processor time that a process has used, in steps of 10 ms. Linux only. */
export function cpuMs(pid: number) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  return (Number(user) + Number(system)) * 10;
}

export const figure = (value: number) => (value < 10 ? value.toFixed(1) : value.toFixed(0));

export function formatRow({ measure, value, baseline, target, atLeast }: Row) {
  const limit = target === undefined || !baseline ? target : baseline.value && target * baseline.value;
  const against =
    baseline &&
    (baseline.value
      ? `${baseline.name} ${figure(baseline.value)} (${(value / baseline.value).toFixed(2)} ×)`
      : `${baseline.name}: not run`);
  const goal = target === undefined ? '' : `${atLeast ? '≥' : '≤'} ${target}${baseline ? ' ×' : ''}`;
  const result = limit === undefined ? '' : (atLeast ? value >= limit : value <= limit) ? 'met' : 'missed';
  return `| ${measure} | ${figure(value)} | ${against ?? ''} | ${goal} | ${result} |`;
}
