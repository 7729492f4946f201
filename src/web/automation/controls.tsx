import type { Orchestrator, Repeat } from '../../contract/index.ts';
import { act, call } from '../data/api.ts';
import { OrchestratorForm } from './orchestrator-form.tsx';
import { Controls, formatSlot } from './parts.tsx';
import { RepeatForm } from './repeat-form.tsx';

export function nextFire({ status, nextAt, waiting, schedule }: Orchestrator): string {
  if (status !== 'active') return { blocked: 'After your answer', paused: 'Once resumed', done: 'Never' }[status];
  return [nextAt && formatSlot(nextAt, schedule), waiting].filter(Boolean).join('. ') || 'When a session wakes it';
}

export const nextRun = ({ nextAt, waiting, schedule }: Repeat): string =>
  waiting ? `Due. ${waiting}` : nextAt ? formatSlot(nextAt, schedule) : 'Once resumed';

export function OrchestratorControls({ orchestrator }: { orchestrator: Orchestrator }) {
  const { id, name, status } = orchestrator;
  const resume = status === 'done' ? 'Reopen' : status === 'paused' && 'Resume';
  return (
    <Controls
      name={name}
      resume={resume}
      onPause={(paused) => act('orchestrator.update', { id, paused })}
      onRun={resume ? undefined : () => act('orchestrator.run', { id })}
      onDelete={() => call('orchestrator.delete', { id })}
      consequence="Its sessions are stopped, its brain is archived and its timeline goes. Their chats and changes stay."
      form={(onClose) => <OrchestratorForm orchestrator={orchestrator} onClose={onClose} />}
    />
  );
}

export function RepeatControls({ task }: { task: Repeat }) {
  const { id, title, paused } = task;
  return (
    <Controls
      name={title}
      resume={paused && 'Resume'}
      onPause={(next) => act('repeat.update', { id, paused: next })}
      onRun={() => act('repeat.run', { id })}
      onDelete={() => call('repeat.delete', { id })}
      consequence="Its schedule and history go, and a run under way is stopped. The sessions of its runs stay."
      form={(onClose) => <RepeatForm task={task} onClose={onClose} />}
    />
  );
}
