import { type Abilities, type ApprovalSetting, abilitiesOf, type Mode, type Provider } from '../../contract/index.ts';
import { useOperation } from './api.ts';

/** A provider that is not known yet lacks nothing. */
export const abilitiesIn = (providers: Provider[] | undefined, providerId: string): Abilities =>
  abilitiesOf(providers?.find(({ id }) => id === providerId) ?? { kind: 'claude', preset: null });

export const useAbilities = (providerId: string) => abilitiesIn(useOperation('provider.list', {}).data, providerId);

/** The choices that can be enforced. */
export const offered = <Choice extends { value: string }>(choices: readonly Choice[], values: readonly string[]) =>
  choices.filter(({ value }) => values.includes(value));

/** What is wanted, or else what the provider can run in. */
export const enforceable = ({ modes, approvals }: Abilities, wanted: { mode: Mode; approval: ApprovalSetting }) => ({
  mode: modes.includes(wanted.mode) ? wanted.mode : 'act',
  approval: approvals.includes(wanted.approval) ? wanted.approval : 'instant',
});
