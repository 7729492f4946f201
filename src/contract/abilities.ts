import type { Provider } from './provider.ts';
import { type ApprovalSetting, approvalSettings, type Mode, modes } from './session.ts';

/** What Crewdeck can do with a provider. What an ACP agent itself declares is among the doctor's checks. */
export interface Abilities {
  /** Only those that can be enforced. */
  modes: readonly Mode[];
  approvals: readonly ApprovalSetting[];
  /** Whether every call is sure to pass the gate. */
  gated: boolean;
  /** Whether a message can join a running turn. */
  steers: boolean;
  /** Whether its own file and shell tools can be turned off, as a remote folder needs. */
  remote: boolean;
}

export const UNGATED =
  'It decides for itself when to ask, so it runs only in act and instant, and can change anything with your full rights';

export function abilitiesOf({ kind, preset }: Pick<Provider, 'kind' | 'preset'>): Abilities {
  const native = { steers: kind !== 'acp', remote: kind !== 'acp' };
  return kind === 'acp' && !preset
    ? { modes: ['act'], approvals: ['instant'], gated: false, ...native }
    : { modes, approvals: approvalSettings, gated: true, ...native };
}
