import type { Abilities, ApprovalSetting, Mode } from '../../contract/index.ts';
import { offered } from '../data/abilities.ts';
import { approvalsFor, modeChoices } from '../ui/rights.ts';
import { ExplainedChoice } from './explained-choice.tsx';

interface Rights {
  mode: Mode;
  approval: ApprovalSetting;
}

export function RightsFields(props: { abilities: Abilities; value: Rights; onChange(part: Partial<Rights>): void }) {
  const { abilities, value, onChange } = props;
  return (
    <div className="flex gap-3 max-sm:flex-col">
      <ExplainedChoice
        label="Mode"
        value={value.mode}
        options={offered(modeChoices, abilities.modes)}
        onChange={(mode) => onChange({ mode })}
      />
      <ExplainedChoice
        label="Approval"
        value={value.approval}
        options={approvalsFor(abilities)}
        onChange={(approval) => onChange({ approval })}
      />
    </div>
  );
}
