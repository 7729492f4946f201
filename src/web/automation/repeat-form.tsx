import type { Repeat } from '../../contract/index.ts';
import { call } from '../data/api.ts';
import { useFolderDialogs } from '../folders/index.tsx';
import { useDraft } from '../projects/draft.ts';
import { proseClass } from '../projects/fields.tsx';
import { Field, FormDialog } from '../ui/form.tsx';
import { ScheduleFields, SetupFields, scheduleLike, useAgent, withDefaults } from './fields.tsx';

export function RepeatForm({ task, onClose }: { task?: Repeat; onClose(): void }) {
  const { value, change, settle } = useDraft(task?.id ?? 'new-repeat', {
    ...useAgent(task),
    prompt: task?.prompt ?? '',
    title: task?.title ?? '',
    schedule: task?.schedule ?? scheduleLike('daily'),
  });

  const folders = useFolderDialogs(({ id }) => change({ folder: id }));

  async function save() {
    const fields = { ...withDefaults(value), title: value.title.trim() || undefined };
    await (task ? call('repeat.update', { ...fields, id: task.id }) : call('repeat.add', fields));
    settle();
  }

  if (folders.dialog) return folders.dialog;
  return (
    <FormDialog
      wide
      title={task ? 'Edit repeating task' : 'New repeating task'}
      action={task ? 'Save' : 'Add task'}
      aside="Each run starts a fresh session."
      onSubmit={save}
      onClose={onClose}
    >
      <Field label="Prompt">
        <textarea
          required
          placeholder="Run the tests, and write a report on any that fail."
          value={value.prompt}
          onChange={({ target }) => change({ prompt: target.value })}
          className={proseClass}
        />
      </Field>
      <Field label="Title">
        <input
          placeholder="From the prompt"
          maxLength={200}
          value={value.title}
          onChange={({ target }) => change({ title: target.value })}
        />
      </Field>
      <ScheduleFields value={value.schedule} onChange={(schedule) => schedule && change({ schedule })} />
      <SetupFields value={value} onAddFolder={folders.add} onChange={change} />
    </FormDialog>
  );
}
