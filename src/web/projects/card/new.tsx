import type { Project } from '../../../contract/index.ts';
import { call } from '../../data/api.ts';
import { MODIFIER } from '../../shell/shortcuts.ts';
import { Field, FormDialog } from '../../ui/form.tsx';
import { useDraft } from '../draft.ts';
import { proseClass } from '../fields.tsx';
import type { Cards } from '../live.ts';
import { DependsOn } from './dependencies.tsx';
import { existing, fieldsOf, Properties } from './properties.tsx';

export default function NewCard({ project, cards, onClose }: { project: Project; cards: Cards; onClose(): void }) {
  const { value, change, settle } = useDraft(`new card in ${project.id}`, fieldsOf({}));
  const dependsOn = existing(value.dependsOn, cards);
  const add = () => call('card.add', { ...value, dependsOn, project: project.id }).then(settle);
  return (
    <FormDialog
      wide
      title="New card"
      action="Add card"
      aside={`${MODIFIER}+Enter adds it`}
      onSubmit={add}
      onClose={onClose}
    >
      <Field label="Title">
        <input
          required
          maxLength={200}
          value={value.title}
          onChange={({ target }) => change({ title: target.value })}
        />
      </Field>
      <Field label="Description">
        <textarea
          placeholder="All that a fresh worker needs to know, in Markdown"
          value={value.description}
          onChange={({ target }) => change({ description: target.value })}
          className={proseClass}
        />
      </Field>
      <div className="grid grid-cols-2 gap-3">
        <Properties project={project} value={value} onChange={change} />
      </div>
      <DependsOn cards={cards} value={dependsOn} onChange={(ids) => change({ dependsOn: ids })} />
    </FormDialog>
  );
}
