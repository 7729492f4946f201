import { CircleAlert, CircleCheck, CircleSlash, LoaderCircle } from 'lucide-react';
import type { Task } from '../../contract/index.ts';

export function describeTask({ status, exitCode, service }: Task): string {
  if (status === 'running') return service ? 'Serving' : 'Running';
  if (status === 'exited') return exitCode === null ? 'Ended without an exit code' : `Exited with ${exitCode}`;
  return status === 'stopped' ? 'Stopped' : 'Interrupted';
}

const marks = {
  running: [LoaderCircle, 'text-accent motion-safe:animate-spin'],
  done: [CircleCheck, 'text-muted'],
  failed: [CircleAlert, 'text-danger'],
  stopped: [CircleSlash, 'text-muted'],
} as const;

export type Progress = keyof typeof marks;

export function progressOf({ status, exitCode }: Task): Progress {
  if (status === 'exited') return exitCode === 0 ? 'done' : 'failed';
  return status === 'running' ? status : 'stopped';
}

/** What `StateDot` is to a session, for a task or a program's own subagent. Its state is in words beside it. */
export function ProgressMark({ progress }: { progress: Progress }) {
  const [Icon, className] = marks[progress];
  return <Icon size={14} aria-hidden className={className} />;
}
