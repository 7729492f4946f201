import { Circle, CircleAlert, CircleDashed, CircleDot, CircleHelp, LoaderCircle, type LucideIcon } from 'lucide-react';
import type { SessionState } from '../../contract/index.ts';

const busy = 'text-accent motion-safe:animate-spin';

/** Each state has a shape as well as a colour. */
export const states: Record<SessionState, { label: string; icon: LucideIcon; className: string }> = {
  idle: { label: 'Idle', icon: Circle, className: 'text-muted' },
  queued: { label: 'Queued', icon: CircleDashed, className: 'text-muted' },
  thinking: { label: 'Thinking', icon: LoaderCircle, className: busy },
  streaming: { label: 'Streaming', icon: CircleDot, className: 'text-ok' },
  tool: { label: 'Running a tool', icon: LoaderCircle, className: busy },
  awaiting_approval: { label: 'Awaiting approval', icon: CircleHelp, className: 'text-warn' },
  error: { label: 'Error', icon: CircleAlert, className: 'text-danger' },
};

export function StateDot({ state }: { state: SessionState }) {
  const { label, icon: Icon, className } = states[state];
  return (
    <span role="img" aria-label={label} title={label} className={`inline-flex shrink-0 ${className}`}>
      <Icon size={14} aria-hidden />
    </span>
  );
}
