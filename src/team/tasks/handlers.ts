import { type Handlers, type Output, type ParsedInput, Refusal, type Task } from '../../contract/index.ts';
import { circleOf } from '../access.ts';
import type { Context } from '../context.ts';
import { assertMayCreate, spawnsOf } from '../creations.ts';
import { readLog, tailOf } from './log.ts';

const MAX_RUNNING = 10;
const READ_CHARS = 16_000;
const OWN_NETWORK =
  ' Its sandbox has a network of its own: a port that it opens is closed to your other commands and to the user. Start a server and its client in one command, or use outsideSandbox.';

export function taskHandlers(context: Context) {
  const { store, directory, tasks } = context;
  const summarise = (task: Task) => ({
    status: task.status,
    exitCode: task.exitCode,
    output: tailOf(store, task, READ_CHARS),
  });

  function assertRoom(sessionId: string): void {
    assertMayCreate(context, spawnsOf(context, sessionId));
    if (tasks.running(sessionId).length < MAX_RUNNING) return;
    throw new Refusal('conflict', `${MAX_RUNNING} of your tasks are running. Stop one, or end your turn to wait.`);
  }

  /** The gate is asked inside the sandbox's lease, so what it is told about the sandbox is what will happen. */
  function spawn(
    { command, service, outsideSandbox }: ParsedInput<'task_spawn'>,
    sessionId: string,
    signal: AbortSignal,
  ) {
    const ground = directory.groundOf(sessionId);
    const cwd = ground.root;
    return new Promise<Output<'task_spawn'>>((resolve, reject) => {
      const run = async (launcher: string[]) => {
        // The session may be in another turn by now.
        if (signal.aborted) throw new Refusal('conflict', 'The turn has ended.');
        const sandbox = launcher.length > 0 ? 'workspace' : 'none';
        await directory.permit(sessionId, 'Background task', { kind: 'command', command, cwd, sandbox });
        assertRoom(sessionId);
        const { id, gone } = tasks.start({ sessionId, command, service }, ground, launcher);
        const isolated = service && sandbox === 'workspace' && process.platform === 'linux';
        resolve({ taskId: id, detail: `Started. Its exit will wake you.${isolated ? OWN_NETWORK : ''}` });
        await gone;
      };
      (outsideSandbox ? run([]) : ground.host.sandbox.around({ writable: [cwd] }, run)).catch(reject);
    });
  }

  const notYours = (id: string) => new Refusal('forbidden', `taskId: the task ${id} is another agent's.`, 'taskId');

  return {
    task_spawn: (input, { sessionId, signal }) => {
      assertRoom(sessionId);
      return spawn(input, sessionId, signal);
    },
    task_output: ({ taskId }, { sessionId }) => {
      const task = tasks.get(taskId, 'taskId');
      if (circleOf(context, task.sessionId) !== circleOf(context, sessionId)) throw notYours(taskId);
      return summarise(task);
    },
    task_stop: async ({ taskId }, { sessionId }) => {
      const owner = tasks.get(taskId, 'taskId').sessionId;
      if (!directory.lineOf(owner).includes(sessionId)) throw notYours(taskId);
      await tasks.stop(taskId, (task) => {
        if (owner !== sessionId && !task.service) tasks.post(task, 'was stopped by your parent');
      });
      return summarise(tasks.get(taskId, 'taskId'));
    },
    'task.list': ({ sessionId }) => tasks.list(sessionId && directory.get(sessionId).id),
    'task.output': ({ id, from }) => readLog(store, tasks.get(id), from),
    'task.stop': async ({ id }) => {
      await tasks.stop(id, (task) => tasks.post(task, 'was stopped by the user'));
      return tasks.get(id);
    },
  } satisfies Partial<Handlers>;
}
