import type { SDKRateLimitInfo } from '@anthropic-ai/claude-agent-sdk/core';
import type { ReportedWindow } from '../driver.ts';

/** `utilization` is a fraction, and `resetsAt` is in seconds. */
type Window = Pick<SDKRateLimitInfo, 'utilization' | 'resetsAt'>;

const NAMES: Record<string, string> = {
  five_hour: '5 hours',
  seven_day: '7 days',
  seven_day_opus: '7 days, Opus',
  seven_day_sonnet: '7 days, Sonnet',
  overage: 'Extra usage',
};

/** The event names the window that is nearest its limit. The program adds all of them in a field that its types leave out. */
export function windowsOf(info: SDKRateLimitInfo & { unifiedWindows?: Record<string, Window> }): ReportedWindow[] {
  const { rateLimitType, status, resetsAt, utilization = status === 'rejected' ? 1 : undefined } = info;
  const windows = { ...(rateLimitType && { [rateLimitType]: { utilization, resetsAt } }), ...info.unifiedWindows };
  return Object.entries<Window>(windows).map(([key, window]) => ({
    name: NAMES[key] ?? key.replaceAll('_', ' '),
    usedPercent: window.utilization === undefined ? null : window.utilization * 100,
    resetsAt: window.resetsAt ? window.resetsAt * 1000 : null,
  }));
}
