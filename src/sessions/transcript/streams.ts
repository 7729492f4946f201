import { type Delta, type Item, sessionTopic, type Tails } from '../../contract/index.ts';
import { reportFault, type Store } from '../../store/index.ts';

const SAVE_MS = 500;
const TAILS_MS = 100;
const TAIL_CHARS = 160;

export type TextItem = Extract<Item, { type: 'text' | 'thinking' }>;

/** The fast path for text that is being written: straight to the clients, and to the database in batches. */
export class Streams {
  private readonly listeners = new Set<(frame: Delta | Tails) => void>();
  private readonly unsaved = new Set<() => void>();
  private saveTimer: NodeJS.Timeout | undefined;
  private tails: Tails['tails'] | undefined;

  constructor(private readonly store: Store) {}

  listen(listener: (frame: Delta | Tails) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  delta(sessionId: string, n: number, offset: number, text: string): void {
    this.tell({ type: 'delta', topic: sessionTopic(sessionId), n, offset, text });
  }

  /** Shows the board the end of `item`. */
  tail(sessionId: string, item: TextItem): void {
    if (!this.tails) {
      const tails = {};
      this.tails = tails;
      setTimeout(() => {
        this.tails = undefined;
        this.tell({ type: 'tails', topic: 'board', tails });
      }, TAILS_MS).unref();
    }
    this.tails[sessionId] = item.text.slice(-TAIL_CHARS);
  }

  /** Runs `save` once in the next batch, however often it is passed. */
  saveSoon(save: () => void): void {
    this.unsaved.add(save);
    this.saveTimer ??= setTimeout(() => this.flush(), SAVE_MS).unref();
  }

  flush(): void {
    clearTimeout(this.saveTimer);
    this.saveTimer = undefined;
    const batch = [...this.unsaved];
    this.unsaved.clear();
    try {
      this.store.transaction(() => {
        for (const save of batch) save();
      });
    } catch (error) {
      reportFault(error);
    }
  }

  private tell(frame: Delta | Tails): void {
    for (const listener of this.listeners) listener(frame);
  }
}
