import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { reportFault } from '../../store/index.ts';
import { type Sftp, unlessRefused } from './sftp.ts';

/** The drafts that failed writes may have left on a host. `file` lists them, as the host may be down for longer than the hub runs. */
export class Leftovers {
  private readonly drafts: Set<string>;
  private readonly inUse = new Set<string>();
  private sweeping: Promise<void> | undefined;

  constructor(
    private readonly sftp: Sftp,
    private readonly file: string,
  ) {
    // What follows the last NUL is empty, or a path cut short, which could name a file of the user's.
    this.drafts = new Set(existsSync(file) ? readFileSync(file, 'utf8').split('\0').slice(0, -1) : []);
  }

  /** Runs a write that uses `draft`, which no sweep touches meanwhile. */
  async around(draft: string, write: () => Promise<void>): Promise<void> {
    this.inUse.add(draft);
    try {
      await this.sweeping;
      await write();
    } catch (error) {
      this.note(draft);
      throw error;
    } finally {
      this.inUse.delete(draft);
    }
  }

  /** Those that the host does not answer for stay listed. */
  sweep(): void {
    if (this.drafts.size === 0 || this.sweeping) return;
    const removals = [...this.drafts]
      .filter((draft) => !this.inUse.has(draft))
      .map(async (draft) => {
        await this.sftp.ask(draft, (own, done) => own.unlink(draft, done)).catch(unlessRefused);
        this.drafts.delete(draft);
      });
    this.sweeping = Promise.allSettled(removals)
      .then(() => {
        this.sweeping = undefined;
        if (this.drafts.size === 0) rmSync(this.file, { force: true });
      })
      .catch(reportFault);
  }

  private note(draft: string): void {
    if (this.drafts.has(draft) || draft.includes('\0')) return;
    this.drafts.add(draft);
    try {
      mkdirSync(dirname(this.file), { recursive: true });
      appendFileSync(this.file, `${draft}\0`);
    } catch (error) {
      reportFault(error);
    }
  }
}
