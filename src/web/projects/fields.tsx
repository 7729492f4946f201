import type { ReactNode, SyntheticEvent } from 'react';
import { useOperation } from '../data/api.ts';
import { ModelField } from '../new-agent/model-fields.tsx';
import { MODIFIER } from '../shell/shortcuts.ts';
import { Button } from '../ui/button.tsx';
import { Field, Problem } from '../ui/form.tsx';

export const proseClass = 'field-sizing-content max-h-96 min-h-16! resize-none py-1.5';

interface Agent {
  provider: string | null;
  model: string | null;
}

interface AgentProps {
  value: Agent;
  onChange(value: Agent): void;
  /** What applies where nothing is chosen, and its provider if that is known. Without it, a provider must be chosen. */
  inherited?: { name: string; provider?: string };
}

export function AgentFields({ value: { provider, model }, onChange, inherited }: AgentProps) {
  const known = useOperation('provider.list', {}).data?.map(({ id }) => id) ?? [];
  const inherits = inherited && (provider ?? inherited.provider) === (inherited.provider ?? undefined);
  return (
    <>
      <Field label="Provider">
        <select
          value={provider ?? ''}
          onChange={({ target }) => onChange({ provider: target.value || null, model: null })}
        >
          {inherited && <option value="">{inherited.name}</option>}
          {[...new Set(provider ? [...known, provider] : known)].map((id) => (
            <option key={id}>{id}</option>
          ))}
        </select>
      </Field>
      <ModelField
        provider={provider ?? inherited?.provider ?? ''}
        model={model ?? ''}
        unset={inherits ? inherited.name : undefined}
        onChange={(next) => onChange({ provider, model: next.trim() || null })}
      />
    </>
  );
}

/** With `inherited`, the project's workflow, the empty choice stands for that one. */
export function WorkflowField(props: { value: string; inherited?: string; onChange(name: string): void }) {
  const workflows = useOperation('workflow.list', {}).data ?? [];
  const chosen = workflows.find(({ name }) => name === (props.value || props.inherited));
  return (
    <Field label="Workflow" hint={chosen?.description}>
      <select value={props.value} onChange={({ target }) => props.onChange(target.value)}>
        {props.inherited && <option value="">{props.inherited} (the project’s)</option>}
        {workflows.map(({ name }) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </Field>
  );
}

export function Check(props: { label: string; hint?: string; checked: boolean; onChange(checked: boolean): void }) {
  return (
    <label className="flex min-h-6 items-start gap-2 py-0.5">
      <input
        type="checkbox"
        checked={props.checked}
        onChange={({ target }) => props.onChange(target.checked)}
        className="mt-1 shrink-0"
      />
      <span>
        {props.label}
        {props.hint && <span className="block text-muted text-xs">{props.hint}</span>}
      </span>
    </label>
  );
}

interface DraftFormProps {
  dirty: boolean;
  problem: string | undefined;
  onSubmit(event: SyntheticEvent): void;
  onDiscard(): void;
  children: ReactNode;
}

/** A form that fills its panel. While it has unsaved edits it has a foot, and Ctrl or Cmd with Enter saves them. */
export function DraftForm({ dirty, problem, onSubmit, onDiscard, children }: DraftFormProps) {
  return (
    <form
      onSubmit={onSubmit}
      onKeyDown={(event) => {
        if (!dirty || event.defaultPrevented || event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        event.currentTarget.requestSubmit();
      }}
      className="flex min-h-0 min-w-0 flex-1 flex-col"
    >
      <div className="min-h-0 flex-1 overflow-y-auto">{children}</div>
      {dirty && (
        <div className="flex shrink-0 flex-col gap-2 border-t bg-surface px-4 py-2">
          <Problem text={problem} />
          <div className="flex items-center gap-2">
            <span className="mr-auto text-muted">Unsaved changes</span>
            <span className="@max-lg:hidden text-muted text-xs pointer-coarse:hidden">{MODIFIER}+Enter saves</span>
            <Button onClick={onDiscard}>Discard</Button>
            <Button type="submit" variant="primary">
              Save
            </Button>
          </div>
        </div>
      )}
    </form>
  );
}
