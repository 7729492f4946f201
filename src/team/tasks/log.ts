import { stripVTControlCharacters } from 'node:util';
import { and, eq, gt, lte } from 'drizzle-orm';
import { limits, type Task, type TaskOutput } from '../../contract/index.ts';
import { reportFault, type Store, systemClock } from '../../store/index.ts';
import { taskOutput, tasks } from '../tables.ts';

const FLUSH_MS = 200;

/** Takes a running task's output, and stores its end in batches. */
export class LogWriter {
  private unsaved = '';
  private printed = 0;
  private cancelFlush: (() => void) | undefined;

  constructor(
    private readonly store: Store,
    private readonly taskId: string,
    private readonly onSaved: () => void,
  ) {}

  append(text: string): void {
    this.printed += text.length;
    this.unsaved += text;
    if (this.unsaved.length > 2 * limits.taskLogChars) this.unsaved = this.unsaved.slice(-limits.taskLogChars);
    this.cancelFlush ??= systemClock.after(FLUSH_MS, () => {
      try {
        this.flush();
      } catch (error) {
        reportFault(error);
      }
    });
  }

  flush(): void {
    const { store, taskId, printed: end } = this;
    this.cancelFlush?.();
    this.cancelFlush = undefined;
    if (!this.unsaved) return;
    store.transaction(() => {
      const { db } = store;
      db.insert(taskOutput)
        .values({ taskId, end, text: this.unsaved.slice(-limits.taskLogChars) })
        .run();
      db.delete(taskOutput)
        .where(and(eq(taskOutput.taskId, taskId), lte(taskOutput.end, end - limits.taskLogChars)))
        .run();
      db.update(tasks).set({ outputChars: end }).where(eq(tasks.id, taskId)).run();
      this.onSaved();
    });
    this.unsaved = '';
  }
}

export function readLog({ db }: Store, { id, outputChars: next }: Task, wanted: number): TaskOutput {
  const from = Math.min(Math.max(wanted, next - limits.taskLogChars, 0), next);
  const after = and(eq(taskOutput.taskId, id), gt(taskOutput.end, from));
  const chunks = db.select().from(taskOutput).where(after).orderBy(taskOutput.end).all();
  return {
    text: chunks
      .map(({ text }) => text)
      .join('')
      .slice(from - next),
    from,
    next,
  };
}

/** The end of a log, for a model. */
export function tailOf(store: Store, task: Task, chars: number): string {
  const { text, from } = readLog(store, task, task.outputChars - chars);
  return (from > 0 ? `[… ${from} characters left out …]\n` : '') + stripVTControlCharacters(text).trimEnd();
}
