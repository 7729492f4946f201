import {
  type ApprovalSetting,
  type ConnectionGrant,
  describeAccess,
  describeGrant,
  type Grant,
  type Mode,
  modes,
} from '../contract/index.ts';

/** What a session may do without asking. */
export interface Rights {
  mode: Mode;
  approval: ApprovalSetting;
  folder: { id: string; path: string };
  /** Its folder's rules and its own. */
  grants: Grant[];
  connections: ConnectionGrant[];
}

type Settings = Pick<Rights, 'mode' | 'approval'>;

const widerMode = (own: Mode, other: Mode) => modes.indexOf(other) > modes.indexOf(own);

/** In chat mode the approval setting has no effect. */
const unasked = ({ mode, approval }: Settings) => approval === 'instant' && mode !== 'chat';

function covers(own: Rights, grant: Grant): boolean {
  const has = (kind: Grant['kind']) => own.grants.some((held) => held.kind === kind);
  switch (grant.kind) {
    case 'edits':
      return unasked(own) || has('edits');
    case 'all_commands':
      return has('all_commands');
    case 'tool':
      return own.grants.some((held) => held.kind === 'tool' && held.name === grant.name);
    case 'connection':
      return own.grants.some(
        (held) =>
          held.kind === 'connection' &&
          held.connectionId === grant.connectionId &&
          [null, grant.prefix].includes(held.prefix),
      );
    case 'command':
      return (
        has('all_commands') ||
        (grant.sandboxedOnly && unasked(own)) ||
        own.grants.some(
          (held) =>
            held.kind === 'command' && held.prefix === grant.prefix && (grant.sandboxedOnly || !held.sandboxedOnly),
        )
      );
  }
}

/** The ways in which `other` has more than `own`, each worded to follow "it". Empty where `own` may create or direct it unasked. */
export function widerRights(own: Rights, other: Rights): string[] {
  const heldBy = ({ connections }: Rights, id: string) => connections.find((held) => held.connectionId === id);
  const lacked = other.connections.filter(({ connectionId, write }) => {
    const held = heldBy(own, connectionId);
    return !held || (write && !held.write);
  });
  // A rule on a connection gives nothing to a session that lacks the connection.
  const rules = other.grants.filter((grant) => grant.kind !== 'connection' || heldBy(other, grant.connectionId));
  return [
    ...(widerMode(own.mode, other.mode) ? [`is in ${other.mode} mode`] : []),
    ...(unasked(other) && !unasked(own) ? ['works without asking (instant)'] : []),
    ...(other.folder.id === own.folder.id ? [] : [`works in ${other.folder.path}`]),
    ...lacked.map((grant) => `has the connection ${grant.name} (${describeAccess(grant)})`),
    ...rules.flatMap((grant) => (covers(own, grant) ? [] : `is always allowed ${describeGrant(grant)}`)),
  ];
}

/** A subagent's settings, cut down to its parent's. Under a parent that does not act it has no plan mode, as that leads to act. */
export const withinParent = (parent: Settings, { mode, approval }: Settings): Settings => ({
  mode: parent.mode === 'act' ? mode : 'chat',
  approval: parent.approval === 'instant' ? approval : 'review',
});
