import { type Digest, type Notice, oneLine } from '../contract/index.ts';

/** Short enough for a push, which carries at most 4 kB. */
const LISTED = 5;
const TITLE_CHARS = 60;
const BODY_CHARS = 120;

export const shortened = (notice: Notice): Notice => ({
  ...notice,
  title: oneLine(notice.title, TITLE_CHARS),
  body: oneLine(notice.body, BODY_CHARS),
});

export function digestOf(id: string, [first, ...rest]: [Notice, ...Notice[]]): Digest {
  if (rest.length === 0) return { id, title: first.title, body: first.body, path: first.path };
  // What waits for the user comes first, and decides where a click leads.
  const notices = [first, ...rest].sort((a, b) => Number(b.kind === 'approval') - Number(a.kind === 'approval'));
  const waiting = notices.filter(({ kind }) => kind === 'approval').length;
  const lines = notices.slice(0, LISTED).map(({ title, body }) => (body ? `${title}: ${body}` : title));
  if (notices.length > LISTED) lines.push(`and ${notices.length - LISTED} more`);
  const others = notices.length - waiting;
  const title = [waiting && `${waiting} waiting for you`, others && `${others} ${others === 1 ? 'update' : 'updates'}`]
    .filter(Boolean)
    .join(', ');
  return { id, title, body: lines.join('\n'), path: waiting > 0 ? '/' : (notices[0] ?? first).path };
}
