import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { and, eq } from 'drizzle-orm';
import { type Attachment, limits, type ParsedInput, Refusal } from '../contract/index.ts';
import type { TurnInput } from '../providers/index.ts';
import { newId, type Store } from '../store/index.ts';
import { attachments } from './tables.ts';

const COPIES_PREFIX = 'crewdeck-files-';
const described = {
  id: attachments.id,
  name: attachments.name,
  mediaType: attachments.mediaType,
  bytes: attachments.bytes,
};

/** The image formats that the models take, by their first bytes. A browser names the type after the file's ending. */
const IMAGES: [string, RegExp][] = [
  ['image/png', /^\x89PNG/],
  ['image/jpeg', /^\xff\xd8\xff/],
  ['image/gif', /^GIF8/],
  ['image/webp', /^RIFF.{4}WEBP/s],
];

function mediaTypeOf(data: Buffer, claimed: string): string {
  const image = IMAGES.find(([, magic]) => magic.test(data.toString('latin1', 0, 12)));
  return image?.[0] ?? (claimed && !claimed.startsWith('image/') ? claimed : 'application/octet-stream');
}

/** Files that come with messages. The data folder is closed to agents, so they get copies in a temporary directory. */
export class Attachments {
  private copies: string | undefined;

  /** Names the directory of copies, so that a start after a crash can remove it. */
  private readonly marker: string;

  constructor(
    private readonly store: Store,
    dataDir: string,
  ) {
    this.marker = join(dataDir, 'attachment-copies');
    this.close();
  }

  add({ sessionId, name, mediaType, base64 }: ParsedInput<'attachment.add'>): Attachment {
    const data = Buffer.from(base64, 'base64');
    if (data.length > limits.attachmentBytes) {
      throw new Refusal(
        'too_large',
        `base64: ${name} is over the limit of ${limits.attachmentBytes / 2 ** 20} MiB.`,
        'base64',
      );
    }
    const attachment = { id: newId('file'), name, mediaType: mediaTypeOf(data, mediaType), bytes: data.length };
    this.store.db
      .insert(attachments)
      .values({ ...attachment, sessionId, data })
      .run();
    return attachment;
  }

  describe(sessionId: string, id: string): Attachment {
    const own = and(eq(attachments.id, id), eq(attachments.sessionId, sessionId));
    const found = this.store.db.select(described).from(attachments).where(own).get();
    if (!found)
      throw new Refusal('not_found', `attachmentIds: this session has no attachment "${id}".`, 'attachmentIds');
    return found;
  }

  read(id: string): Attachment & { data: Buffer } {
    const found = this.store.db
      .select({ ...described, data: attachments.data })
      .from(attachments)
      .where(eq(attachments.id, id))
      .get();
    if (!found) throw new Refusal('not_found', `id: there is no attachment "${id}".`, 'id');
    return found;
  }

  /** Gives another session a file of its own with the same content. */
  duplicate(id: string, sessionId: string): Attachment {
    const { data, ...original } = this.read(id);
    const attachment = { ...original, id: newId('file') };
    this.store.db
      .insert(attachments)
      .values({ ...attachment, sessionId, data })
      .run();
    return attachment;
  }

  /** Where a session's copies are, once any session has some. */
  directoryOf(sessionId: string): string | undefined {
    return this.copies && join(this.copies, sessionId);
  }

  copyOut(sessionId: string, wanted: Attachment[]): Promise<TurnInput['attachments']> {
    return Promise.all(
      wanted.map(async ({ id, name, mediaType }) => {
        if (!this.copies) {
          this.copies = realpathSync(mkdtempSync(join(tmpdir(), COPIES_PREFIX)));
          writeFileSync(this.marker, this.copies);
        }
        const directory = join(this.copies, sessionId, id);
        const path = join(directory, name.replace(/[\\/:*?"<>|]|^\.+$/g, '_').slice(-80));
        await mkdir(directory, { recursive: true });
        await writeFile(path, this.read(id).data);
        return { name, mediaType, path };
      }),
    );
  }

  async removeCopies(sessionId: string): Promise<void> {
    const directory = this.directoryOf(sessionId);
    if (directory) await rm(directory, { recursive: true, force: true });
  }

  close(): void {
    const copies = existsSync(this.marker) ? readFileSync(this.marker, 'utf8') : '';
    if (basename(copies).startsWith(COPIES_PREFIX)) rmSync(copies, { recursive: true, force: true });
    rmSync(this.marker, { force: true });
  }
}
