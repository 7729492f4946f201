import type { ApprovalSetting, Mode } from '../../contract/index.ts';
import { Segmented } from '../ui/segmented.tsx';

export const modeChoices: { value: Mode; name: string; hint: string }[] = [
  { value: 'chat', name: 'Chat', hint: 'Reads and answers; changes nothing.' },
  { value: 'plan', name: 'Plan', hint: 'Reads, then offers a plan before it acts.' },
  { value: 'act', name: 'Act', hint: 'Edits files and runs commands.' },
];

export const approvalChoices: { value: ApprovalSetting; name: string; hint: string }[] = [
  { value: 'review', name: 'Review', hint: 'Every change asks you first.' },
  { value: 'instant', name: 'Instant', hint: 'Edits and sandboxed commands run unasked.' },
];

export function ExplainedChoice<Value extends string>(props: {
  label: string;
  value: Value;
  options: { value: Value; name: string; hint: string }[];
  onChange(value: Value): void;
}) {
  return (
    <div className="flex min-w-0 flex-1 flex-col gap-1">
      <span aria-hidden className="font-medium text-xs">
        {props.label}
      </span>
      <Segmented {...props} />
      <p className="text-muted text-xs">{props.options.find(({ value }) => value === props.value)?.hint}</p>
    </div>
  );
}
