import { and, eq, sql } from 'drizzle-orm';
import { messageOf, oneLine, Refusal, type Task } from '../../contract/index.ts';
import { type Ground, quote, quoteName } from '../../sessions/index.ts';
import { newId, reportFault } from '../../store/index.ts';
import type { Context } from '../context.ts';
import { countCreation, spawnsOf } from '../creations.ts';
import { tasks } from '../tables.ts';
import { LogWriter, tailOf } from './log.ts';

const KEPT_ENDED = 10;
const TAIL_CHARS = 4000;

interface Run {
  abort: AbortController;
  log: LogWriter;
  /** Settles once no process of it is left. */
  gone: Promise<void>;
}

const isRunning = eq(tasks.status, 'running');
const nameOf = ({ id, command }: Task) => `Your background task ${id}, ${quoteName(oneLine(command, 200))},`;

/** Commands that run in the background. A task's end and the message about it are one transaction. */
export class Tasks {
  private readonly runs = new Map<string, Run>();

  constructor(private readonly context: Context) {}

  list(sessionId?: string): Task[] {
    const own = sessionId ? eq(tasks.sessionId, sessionId) : undefined;
    return this.context.store.db.select().from(tasks).where(own).orderBy(sql`rowid`).all();
  }

  running(sessionId: string): Task[] {
    return this.list(sessionId).filter(({ status }) => status === 'running');
  }

  /** With all that it has printed so far. */
  get(id: string, field = 'id'): Task {
    this.runs.get(id)?.log.flush();
    return this.saved(id, field);
  }

  saved(id: string, field = 'id'): Task {
    const task = this.find(id);
    if (!task) throw new Refusal('not_found', `${field}: there is no task "${id}".`, field);
    return task;
  }

  /** Runs a command that the gate has allowed. `launcher` must stay valid until `gone` settles. */
  start(facts: Pick<Task, 'sessionId' | 'command' | 'service'>, { host, root }: Ground, launcher: string[]) {
    const { store, clock, processes } = this.context;
    const id = newId('k');
    store.transaction(() => {
      countCreation(this.context, spawnsOf(this.context, facts.sessionId));
      const sandboxed = launcher.length > 0;
      store.db
        .insert(tasks)
        .values({ ...facts, id, sandboxed, status: 'running', startedAt: clock.now() })
        .run();
      this.tell(id);
    });
    const abort = new AbortController();
    const log = new LogWriter(store, id, () => this.tell(id));
    const family = processes.branch();
    const onOutput = (text: string) => void (abort.signal.aborted || log.append(text));
    const gone = host
      .shell(facts.command, { cwd: root, launcher, env: family.env, signal: abort.signal, onOutput })
      .catch((error: unknown) => {
        onOutput(error instanceof Refusal ? `\n${error.message}` : `It could not be started: ${messageOf(error)}`);
        return null;
      })
      .then(async (exitCode) => {
        await family.kill();
        this.end(id, { status: 'exited', exitCode }, (task) =>
          this.post(task, exitCode === null ? 'ended without an exit code' : `exited with code ${exitCode}`),
        );
      })
      .catch(reportFault)
      .finally(() => this.runs.delete(id));
    this.runs.set(id, { abort, log, gone });
    return { id, gone };
  }

  /** `told` runs inside the transaction, unless the task had ended already. */
  async stop(id: string, told: (task: Task) => void): Promise<void> {
    this.end(id, { status: 'stopped' }, told);
    await this.runs.get(id)?.gone;
  }

  stopAll(sessionId: string): Promise<unknown> {
    const told = (task: Task) => this.context.memory.mention(sessionId, `${nameOf(task)} was stopped with you.`);
    return Promise.all(this.list(sessionId).map(({ id }) => this.stop(id, told)));
  }

  /** At shutdown, and after a crash. The loss of a service is not worth a turn at every restart. */
  interruptAll(): void {
    const { store, memory } = this.context;
    const fate = 'ended because Crewdeck went down';
    for (const { id } of store.db.select().from(tasks).where(isRunning).all()) {
      this.end(id, { status: 'interrupted' }, (task) =>
        task.service ? memory.mention(task.sessionId, `${nameOf(task)} ${fate}.`) : this.post(task, fate),
      );
    }
  }

  async close(): Promise<void> {
    this.interruptAll();
    await Promise.all([...this.runs.values()].map(({ gone }) => gone));
  }

  post(task: Task, fate: string): void {
    const { store, directory } = this.context;
    if (directory.get(task.sessionId).archived) return;
    const tail = tailOf(store, task, TAIL_CHARS);
    const output = tail ? `The end of its output:\n\n${quote(tail)}` : 'It printed nothing.';
    directory.post(task.sessionId, { type: 'hub', about: task.id }, `${nameOf(task)} ${fate}. ${output}`, {
      owed: true,
    });
  }

  private end(id: string, ending: Partial<Pick<Task, 'status' | 'exitCode'>>, told: (task: Task) => void): void {
    const { store, clock } = this.context;
    const run = this.runs.get(id);
    store.transaction(() => {
      run?.log.flush();
      const ended = { ...ending, endedAt: clock.now() };
      const task = store.db
        .update(tasks)
        .set(ended)
        .where(and(eq(tasks.id, id), isRunning))
        .returning()
        .get();
      if (!task) return;
      this.tell(id);
      told(task);
      const others = this.list(task.sessionId).filter((other) => other.status !== 'running' && other.id !== id);
      for (const { id: taskId } of others.slice(0, 1 - KEPT_ENDED)) {
        store.db.delete(tasks).where(eq(tasks.id, taskId)).run();
        store.emit('board', { type: 'task.removed', taskId });
      }
    });
    run?.abort.abort();
  }

  private find(id: string): Task | undefined {
    return this.context.store.db.select().from(tasks).where(eq(tasks.id, id)).get();
  }

  private tell(id: string): void {
    this.context.store.emitLatest(id, () => {
      const task = this.find(id);
      return task && { type: 'task.changed', task };
    });
  }
}
