import { charsOf, PAGE_CHARS } from '../../connections/index.ts';
import type { Rows } from '../../contract/index.ts';

/** Cuts a statement's batches into pages. It holds one batch at most, and the database holds the rest. */
export class OpenResult {
  private held: Rows | undefined;
  done = false;

  constructor(private readonly batches: AsyncGenerator<Rows, void>) {}

  async page(limit: number, signal: AbortSignal): Promise<Rows> {
    const page: Rows = { columns: [], types: [], rows: [] };
    let chars = 0;
    for (;;) {
      signal.throwIfAborted();
      const batch = this.held ?? (await this.batches.next()).value;
      this.held = undefined;
      this.done = !batch;
      if (!batch) return page;
      const isFull = () => page.rows.length >= limit || chars >= PAGE_CHARS;
      if (page.rows.length === 0) Object.assign(page, { columns: batch.columns, types: batch.types });
      else if (batch.rows.length > 0 && !isFull())
        page.types = page.types.map((type, at) => {
          // A SQLite column may change its type from batch to batch. NULLs have none.
          if (batch.types[at] === type || batch.rows.every((row) => row[at] === null)) return type;
          return page.rows.every((row) => row[at] === null) ? (batch.types[at] ?? type) : 'text';
        });
      for (const [index, row] of batch.rows.entries()) {
        if (isFull()) {
          this.held = { ...batch, rows: batch.rows.slice(index) };
          return page;
        }
        page.rows.push(row);
        chars += charsOf(row);
      }
    }
  }

  async close(): Promise<void> {
    await this.batches.return();
  }
}
