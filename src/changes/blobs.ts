import { eq, sql } from 'drizzle-orm';
import type { Store } from '../store/index.ts';
import { hashOf, type Transition, type Version } from './content.ts';
import { blobs } from './tables.ts';

interface StoredVersions {
  beforeHash: string | null;
  beforeMode: number | null;
  afterHash: string | null;
  afterMode: number | null;
}

export const STORED_VERSIONS = ['beforeHash', 'beforeMode', 'afterHash', 'afterMode'] as const;

/** Versions of files, between the database's columns and their contents. */
export class Blobs {
  private readonly insert;
  private readonly select;

  constructor(store: Store) {
    const [hash, data] = [sql.placeholder('hash'), sql.placeholder('data')];
    this.insert = store.db.insert(blobs).values({ hash, data }).onConflictDoNothing().prepare();
    this.select = store.db.select({ data: blobs.data }).from(blobs).where(eq(blobs.hash, hash)).prepare();
  }

  put(version: Version): string | null {
    if (!version) return null;
    const hash = hashOf(version.data);
    this.insert.run({ hash, data: version.data });
    return hash;
  }

  get(hash: string | null, mode: number | null): Version {
    if (hash === null || mode === null) return null;
    const row = this.select.get({ hash });
    if (!row) throw new Error(`The stored content ${hash} is missing.`);
    return { mode, data: row.data };
  }

  store({ before, after }: Omit<Transition, 'path'>): StoredVersions {
    return {
      beforeHash: this.put(before),
      beforeMode: before?.mode ?? null,
      afterHash: this.put(after),
      afterMode: after?.mode ?? null,
    };
  }

  load(row: StoredVersions & { path: string }): Transition {
    return {
      path: row.path,
      before: this.get(row.beforeHash, row.beforeMode),
      after: this.get(row.afterHash, row.afterMode),
    };
  }
}
