import { useState } from 'react';
import { oneLine, type Session } from '../../contract/index.ts';
import { call, useOperation } from '../data/api.ts';
import { ModelField } from '../new-agent/model-fields.tsx';
import { openView } from '../shell/navigation.ts';
import { Field, FormDialog } from '../ui/form.tsx';

export default function SubchatDialog({ parent, onClose }: { parent: Session; onClose(): void }) {
  const providers = useOperation('provider.list', {}).data ?? [{ id: parent.providerId }];
  const [form, setForm] = useState({ prompt: '', name: '', provider: parent.providerId, model: '' });
  const field = (key: keyof typeof form) => ({
    value: form[key],
    onChange: ({ target }: { target: { value: string } }) => setForm({ ...form, [key]: target.value }),
  });
  async function start() {
    const { prompt, name, provider, model } = form;
    const named = { name: name.trim() || oneLine(prompt, 40), model: model.trim() || undefined };
    await call('subchat.start', { id: parent.id, prompt, provider, ...named });
    openView({ name: 'chat', id: parent.id });
  }
  return (
    <FormDialog
      title={`Start a subchat of ${parent.title}`}
      action="Start subchat"
      disabled={!form.prompt.trim()}
      onSubmit={start}
      onClose={onClose}
    >
      <Field label="Job" hint={`It does not see the chat of ${parent.title}, and posts its result there.`}>
        <textarea rows={4} {...field('prompt')} />
      </Field>
      <Field label="Name">
        <input placeholder="The job's first words" {...field('name')} />
      </Field>
      <div className="flex gap-3">
        <Field label="Provider">
          <select
            value={form.provider}
            onChange={({ target }) => setForm({ ...form, provider: target.value, model: '' })}
          >
            {providers.map(({ id }) => (
              <option key={id}>{id}</option>
            ))}
          </select>
        </Field>
        <ModelField
          provider={form.provider}
          model={form.model}
          unset={form.provider === parent.providerId ? "The parent's" : 'Default'}
          onChange={(model) => setForm({ ...form, model })}
        />
      </div>
    </FormDialog>
  );
}
