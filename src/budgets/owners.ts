import { type Owner, Refusal, scopeNames, type UnattendedScope } from '../contract/index.ts';
import type { Directory } from '../sessions/index.ts';

export interface Named extends Owner {
  name: string;
}

/** How a feature tells whose work a session does. */
export interface ScopeSource {
  /** The id of the owner that started this session. Its subagents and teammates are counted without being named. */
  ownerOf(sessionId: string): string | undefined;
  owners(): { id: string; name: string }[];
}

export const DAY: Named = { scope: 'day', id: '', name: 'All agents' };

export const keyOf = ({ scope, id }: Owner): string => `${scope}:${id}`;

export function ownerAt(key: string): Owner {
  const colon = key.indexOf(':');
  return { scope: key.slice(0, colon) as Owner['scope'], id: key.slice(colon + 1) };
}

/** Who has a budget, and who answers for a session. */
export class Owners {
  readonly sources = new Map<UnattendedScope, ScopeSource>();

  constructor(private readonly sessions: Directory) {}

  /** The session first, and the day last. */
  of(sessionId: string): Owner[] {
    const line = this.sessions.lineOf(sessionId);
    const { teamId } = this.sessions.rootOf(sessionId);
    const family = [...new Set([...line, ...(teamId ? [teamId] : [])])];
    const unattended = [...this.sources].flatMap(([scope, source]) =>
      [...new Set(family.flatMap((id) => source.ownerOf(id) ?? []))].map((id) => ({ scope, id })),
    );
    return [...family.map((id) => ({ scope: 'session' as const, id })), ...unattended, DAY];
  }

  unattended(): Named[] {
    return [...this.sources].flatMap(([scope, source]) => source.owners().map(({ id, name }) => ({ scope, id, name })));
  }

  /** By id or, for unattended work, by name. */
  find({ scope, id }: Owner): Named | undefined {
    if (scope === 'day') return id === '' ? DAY : undefined;
    if (scope === 'session') {
      const session = this.sessions.find(id);
      return session && { scope, id, name: session.title };
    }
    const all = this.sources.get(scope)?.owners() ?? [];
    const byId = all.find((one) => one.id === id);
    const matches = byId ? [byId] : all.filter(({ name }) => name === id.normalize());
    if (matches.length > 1) {
      const ids = matches.map((one) => one.id).join(', ');
      throw new Refusal('invalid', `id: several are named "${id}". Give one of ${ids}.`, 'id');
    }
    const [found] = matches;
    return found && { scope, id: found.id, name: found.name };
  }

  get(owner: Owner): Named {
    const found = this.find(owner);
    if (found) return found;
    const problem =
      owner.scope === 'day'
        ? "the day's budget takes none"
        : `there is no ${scopeNames[owner.scope].toLowerCase()} "${owner.id}"`;
    throw new Refusal('not_found', `id: ${problem}.`, 'id');
  }
}
