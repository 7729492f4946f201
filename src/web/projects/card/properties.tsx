import { type CardDetail, type Priority, type Project, priorities } from '../../../contract/index.ts';
import { Field } from '../../ui/form.tsx';
import { AgentFields, WorkflowField } from '../fields.tsx';
import type { Cards } from '../live.ts';
import { priorityMarks } from '../marks.tsx';

export const fieldsOf = (card: Partial<CardDetail>) => ({
  title: card.title ?? '',
  description: card.description ?? '',
  priority: card.priority ?? 'medium',
  provider: card.providerId ?? null,
  model: card.model ?? null,
  workflow: card.workflow ?? null,
  dependsOn: card.dependsOn ?? [],
});
export type CardFields = ReturnType<typeof fieldsOf>;

/** A draft can name a card that has been deleted since. */
export const existing = (ids: string[], cards: Cards): string[] => ids.filter((id) => cards.has(id));

export function Properties(props: { project: Project; value: CardFields; onChange(part: Partial<CardFields>): void }) {
  const { project, value, onChange } = props;
  return (
    <>
      <Field label="Priority">
        <select value={value.priority} onChange={({ target }) => onChange({ priority: target.value as Priority })}>
          {priorities.map((priority) => (
            <option key={priority} value={priority}>
              {priorityMarks[priority].name}
            </option>
          ))}
        </select>
      </Field>
      <WorkflowField
        value={value.workflow ?? ''}
        inherited={project.workflow}
        onChange={(name) => onChange({ workflow: name || null })}
      />
      <AgentFields
        value={value}
        inherited={{ name: 'The project’s', provider: project.providerId }}
        onChange={onChange}
      />
    </>
  );
}
