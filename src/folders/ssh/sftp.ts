import type { SFTPWrapper } from 'ssh2';
import type { Links } from './links.ts';

export const NO_SUCH_FILE = 2;
/** Every server takes a read of this size. */
const CHUNK_BYTES = 32 * 1024;

type Request<T> = (sftp: SFTPWrapper, done: (error: Error | null | undefined, result?: T) => void) => void;

interface Session {
  sftp: SFTPWrapper;
  ended: boolean;
  /** Called when it ends: the library does not answer a request that is made as it does. */
  waiting: Set<() => void>;
}

/** The host's answer to a request that it could not meet. */
export class SftpError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export const unlessRefused = (error: unknown): undefined => {
  if (!(error instanceof SftpError)) throw error;
};

/** One SFTP session, on which any number of requests are under way at once. */
export class Sftp {
  private session: Promise<Session> | undefined;

  constructor(private readonly links: Links) {}

  ask<T = void>(path: string, request: Request<T>): Promise<T> {
    return this.inSession(path, (ask) => ask(request));
  }

  /** For requests that belong together, as those on one handle do. */
  inSession<T>(path: string, work: (ask: <Result = void>(request: Request<Result>) => Promise<Result>) => Promise<T>) {
    return this.attempt((session) => work((request) => this.send(session, path, request)));
  }

  /** Asks for all of the chunks at once. `size` is what the file is expected to hold. */
  read(path: string, size: number): Promise<Buffer> {
    return this.inSession(path, async (ask) => {
      const handle = await ask<Buffer>((sftp, done) => sftp.open(path, 'r', done));
      const chunkAt = async (position: number) => {
        const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
        const read: Request<number> = (sftp, done) => sftp.read(handle, chunk, 0, CHUNK_BYTES, position, done);
        return chunk.subarray(0, await ask(read));
      };
      try {
        const count = Math.floor(size / CHUNK_BYTES) + 1;
        const asked = await Promise.all(Array.from({ length: count }, (_, index) => chunkAt(index * CHUNK_BYTES)));
        const short = asked.findIndex(({ length }) => length < CHUNK_BYTES);
        const chunks = short < 0 ? asked : asked.slice(0, short + 1);
        let length = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
        // The file has changed size, or the server gives less than it is asked for.
        for (let more = short < 0 || length !== size; more; ) {
          const chunk = await chunkAt(length);
          chunks.push(chunk);
          length += chunk.length;
          more = chunk.length > 0;
        }
        return Buffer.concat(chunks);
      } finally {
        ask((sftp, done) => sftp.close(handle, done)).catch(() => {});
      }
    });
  }

  /** Nothing that is asked here does harm when asked twice, so a link that drops is dialled again. */
  private attempt<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.links.during(async () => {
      const session = await this.open();
      return work(session).catch(async (error: unknown) => {
        if (!session.ended) throw error;
        return work(await this.open());
      });
    });
  }

  private send<T>(session: Session, path: string, request: Request<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const lost = () => reject(this.links.lost());
      if (session.ended) return lost();
      // The server would end the session.
      if (path.includes('\0')) return reject(new Error('a path cannot hold a NUL character'));
      session.waiting.add(lost);
      request(session.sftp, (error, result) => {
        const status = (error as { code?: unknown } | undefined)?.code;
        if (error && typeof status !== 'number') return void session.sftp.emit('end');
        session.waiting.delete(lost);
        if (error) reject(new SftpError(`${path}: ${error.message}`, status as number));
        else resolve(result as T);
      });
    });
  }

  private open(): Promise<Session> {
    this.session ??= this.links
      .channel<SFTPWrapper>((client, done) => client.sftp(done))
      .then(
        (sftp) => {
          const session: Session = { sftp, ended: false, waiting: new Set() };
          const end = () => {
            if (session.ended) return;
            session.ended = true;
            this.session = undefined;
            for (const lost of session.waiting) lost();
            sftp.end();
          };
          sftp.on('end', end).on('close', end).on('error', end);
          return session;
        },
        (error: unknown) => {
          this.session = undefined;
          throw error;
        },
      );
    return this.session;
  }
}
