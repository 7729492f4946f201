import type { ReportedWindow } from '../driver.ts';

/** `resetsAt` is in seconds. */
type Window = { usedPercent: number; windowDurationMins: number | null; resetsAt: number | null };

/** An account can have allowances for single models beside its main one, whose id is `codex`. */
export interface RateLimits extends Partial<Record<'primary' | 'secondary', Window | null>> {
  limitId?: string | null;
  limitName?: string | null;
}

function spanOf(minutes: number): string {
  const [unit, size] = minutes % 1440 === 0 ? ['day', 1440] : minutes % 60 === 0 ? ['hour', 60] : ['minute', 1];
  return `${minutes / size} ${unit}${minutes === size ? '' : 's'}`;
}

export function windowsOf(limits: RateLimits): ReportedWindow[] {
  const allowance = limits.limitId === 'codex' ? null : (limits.limitName ?? limits.limitId);
  return (['primary', 'secondary'] as const).flatMap((key) => {
    const window = limits[key];
    if (!window) return [];
    const span = window.windowDurationMins ? spanOf(window.windowDurationMins) : key;
    const resetsAt = window.resetsAt ? window.resetsAt * 1000 : null;
    return { name: allowance ? `${span}, ${allowance}` : span, usedPercent: window.usedPercent, resetsAt };
  });
}
