import { renew } from '../../store/index.ts';
import { hashOf, type Transition, type Version } from '../content.ts';

const FILES_PER_SESSION = 5000;
/** Workers and subagents come and go by the thousand, and are never deleted. */
const SESSIONS = 500;

const stampOf = (version: Version) => (version ? hashOf(version.data) : '');

/** The version of each file that each session last saw whole. What is forgotten counts as never seen. */
export class Seen {
  private readonly sessions = new Map<string, Map<string, string>>();

  /** Undefined: the session has never seen the file. */
  isCurrent(sessionId: string, path: string, version: Version): boolean | undefined {
    const stamp = this.sessions.get(sessionId)?.get(path);
    return stamp === undefined ? undefined : stamp === stampOf(version);
  }

  saw(sessionId: string, path: string, version: Version): void {
    const files = this.sessions.get(sessionId) ?? new Map<string, string>();
    renew(this.sessions, sessionId, files, SESSIONS);
    renew(files, path, stampOf(version), FILES_PER_SESSION);
  }

  /** A session knows what its own change led to only if it knew what was there before. */
  changed(sessionId: string, { path, before, after }: Transition): void {
    if (!before || this.isCurrent(sessionId, path, before)) this.saw(sessionId, path, after);
  }

  forget(sessionId: string): void {
    this.sessions.delete(sessionId);
  }
}
