import { ArrowDown, ArrowUp, Trash2 } from 'lucide-react';
import { columnNames, type WorkflowStep } from '../../../contract/index.ts';
import { IconButton } from '../../ui/button.tsx';
import { cx, fieldClass } from '../../ui/classes.ts';
import { Field } from '../../ui/form.tsx';
import { AgentFields, Check, proseClass } from '../fields.tsx';

interface Props {
  step: WorkflowStep;
  index: number;
  count: number;
  onChange(part: Partial<WorkflowStep>): void;
  onMove(by: number): void;
  onRemove(): void;
}

export function StepEditor({ step, index, count, onChange, onMove, onRemove }: Props) {
  return (
    <fieldset aria-label={`Step ${index + 1}`} className="flex min-w-0 flex-col gap-3 rounded-lg border p-3">
      <div className="flex items-center gap-1">
        <span
          aria-hidden
          className="mr-1 grid size-6 shrink-0 place-items-center rounded-full bg-hover font-medium text-xs"
        >
          {index + 1}
        </span>
        <input
          required
          aria-label="Step name"
          placeholder="Step name"
          maxLength={200}
          value={step.name}
          onChange={({ target }) => onChange({ name: target.value })}
          className={cx(fieldClass, 'min-w-0 flex-1 font-medium')}
        />
        <IconButton icon={ArrowUp} label="Move up" disabled={index === 0} onClick={() => onMove(-1)} />
        <IconButton icon={ArrowDown} label="Move down" disabled={index === count - 1} onClick={() => onMove(1)} />
        <IconButton icon={Trash2} label="Remove step" disabled={count === 1} onClick={onRemove} />
      </div>
      <Field label="Instructions">
        <textarea
          value={step.instructions}
          onChange={({ target }) => onChange({ instructions: target.value })}
          className={proseClass}
        />
      </Field>
      <div className="grid @4xl:grid-cols-4 grid-cols-2 gap-3">
        <Field label="Column">
          <select
            value={step.column}
            onChange={({ target }) => onChange({ column: target.value as WorkflowStep['column'] })}
          >
            <option value="in_progress">{columnNames.in_progress}</option>
            <option value="review">{columnNames.review}</option>
          </select>
        </Field>
        <Field label="Must end in">
          <select
            value={step.produces ?? ''}
            onChange={({ target }) => onChange({ produces: (target.value || null) as WorkflowStep['produces'] })}
          >
            <option value="">A hand-off</option>
            <option value="report">A report</option>
            <option value="cards">New cards</option>
          </select>
        </Field>
        <AgentFields
          value={{ provider: step.providerId, model: step.model }}
          inherited={{ name: 'The card’s' }}
          onChange={({ provider, model }) => onChange({ providerId: provider, model })}
        />
      </div>
      <div className="grid @lg:grid-cols-2 gap-x-3">
        <Check
          label="Not skippable"
          hint="It runs even if an earlier worker finishes the card."
          checked={step.required}
          onChange={(required) => onChange({ required })}
        />
        <Check
          label="Needs your sign-off"
          hint="The card then waits in the inbox. It is never skipped."
          checked={step.signOff}
          onChange={(signOff) => onChange({ signOff })}
        />
      </div>
    </fieldset>
  );
}
