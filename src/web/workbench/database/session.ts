import { useInsertionEffect, useState } from 'react';
import { messageOf, type QueryPage } from '../../../contract/index.ts';
import { act, call, queryClient, token } from '../../data/api.ts';
import { createStore } from '../../data/store.ts';
import { saveFile } from '../../ui/download.ts';
import { toast } from '../../ui/toast.tsx';

/** What the grid holds at once. Beyond it, the next rows take the place of these. */
const HELD_PAGES = 50;
const PAGE_ROWS = 1000;

export interface Result extends QueryPage {
  sql: string;
  write: boolean;
  /** Tells one run's grid from the next. */
  key: number;
  /** How many rows came before those that are held. */
  offset: number;
  pages: number;
}

export interface State {
  busy?: 'running' | 'paging' | 'exporting';
  /** The size of the export so far. */
  exportedBytes: number;
  result?: Result;
  problem?: string;
  inTransaction: boolean;
}

export const isFull = ({ pages }: Result): boolean => pages >= HELD_PAGES;

export type Session = ReturnType<typeof createSession>;

/** A panel's live connection, and what it last gave. */
function createSession(connection: string) {
  const client = crypto.getRandomValues(new Uint32Array(2)).join('-');
  const link = { connection, client };
  const state = createStore<State>({ inTransaction: false, exportedBytes: 0 });
  const update = (change: Partial<State>) => state.set({ ...state.get(), ...change });
  let runs = 0;
  let exportCancelled = false;

  async function run(sql: string, write: boolean, seconds: number): Promise<void> {
    const { busy } = state.get();
    if ((busy && busy !== 'paging') || !sql.trim()) return;
    const key = ++runs;
    update({ busy: 'running' });
    try {
      const page = await call(write ? 'database.write' : 'database.read', { ...link, sql, seconds, limit: PAGE_ROWS });
      const result = { ...page, sql, write, key, offset: 0, pages: 1 };
      update({ busy: undefined, problem: undefined, result, inTransaction: page.inTransaction });
    } catch (error) {
      const { inTransaction } = await call('database.status', link).catch(() => state.get());
      update({ busy: undefined, problem: messageOf(error), result: undefined, inTransaction });
    }
    if (write) void queryClient.invalidateQueries({ queryKey: ['database.schema', { connection }] });
  }

  async function more(): Promise<void> {
    const { result, busy } = state.get();
    if (busy || !result?.next) return;
    update({ busy: 'paging' });
    const change = await call('database.next', { ...link, next: result.next, limit: PAGE_ROWS }).then(
      ({ rows, next }) => ({
        result: isFull(result)
          ? { ...result, next, rows, offset: result.offset + result.rows.length, pages: 1 }
          : { ...result, next, rows: result.rows.concat(rows), pages: result.pages + 1 },
      }),
      (error: unknown) => ({ result: { ...result, next: null, truncated: true }, problem: messageOf(error) }),
    );
    if (runs === result.key) update({ ...change, busy: undefined });
  }

  /** Each part becomes a Blob, which the browser may keep on disk. */
  async function exportCsv(name: string, sql: string, seconds: number): Promise<void> {
    // Without the byte order mark, Excel reads the file in the system's code page.
    const parts = [new Blob(['\ufeff'])];
    exportCancelled = false;
    const { result } = state.get();
    // It runs on the panel's own link, for its settings and temporary tables, and so closes the grid's result.
    update({
      busy: 'exporting',
      exportedBytes: 0,
      result: result?.next ? { ...result, next: null, truncated: true } : result,
    });
    try {
      let next: string | undefined;
      do {
        const part = await call('database.export', { ...link, sql, seconds, next });
        const blob = new Blob([part.csv]);
        parts.push(blob);
        update({ exportedBytes: state.get().exportedBytes + blob.size });
        next = part.next ?? undefined;
      } while (next && !exportCancelled);
      if (!exportCancelled) saveFile(`${name}.csv`, new Blob(parts));
    } catch (error) {
      if (!exportCancelled) toast(`The export failed: ${messageOf(error)}`, { tone: 'danger' });
    }
    update({ busy: undefined });
  }

  return {
    state,
    run,
    more,
    exportCsv,
    cancel(): void {
      exportCancelled = true;
      void act('database.cancel', link);
    },
    /** Its request outlasts the page, which one by `call` would not. */
    close(): void {
      exportCancelled = true;
      if (runs === 0) return;
      const headers = { authorization: `Bearer ${token.get()}`, 'content-type': 'application/json' };
      const request = { method: 'POST', headers, body: JSON.stringify(link), keepalive: true };
      fetch('/api/database.close', request).catch(() => {});
    },
  };
}

export function useDatabaseSession(connection: string): Session {
  const [session] = useState(() => createSession(connection));
  // Unlike other effects, this kind goes on behind another tab, where a transaction must stay open.
  useInsertionEffect(() => {
    addEventListener('pagehide', session.close);
    return () => {
      removeEventListener('pagehide', session.close);
      session.close();
    };
  }, [session]);
  return session;
}
