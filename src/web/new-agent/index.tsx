import { FolderPlus } from 'lucide-react';
import { useEffect, useEffectEvent, useState } from 'react';
import type { FolderStatus, Provider } from '../../contract/index.ts';
import { PartNotLoaded } from '../changes/parts.tsx';
import { abilitiesIn, enforceable } from '../data/abilities.ts';
import { call, useOperation } from '../data/api.ts';
import { createStore, useStore } from '../data/store.ts';
import { needsTrust, useFolderDialogs } from '../folders/index.tsx';
import { FolderOptions } from '../folders/options.tsx';
import { newAgentOpen, openView } from '../shell/navigation.ts';
import { MODIFIER } from '../shell/shortcuts.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Field, FormDialog } from '../ui/form.tsx';
import { firstChoices, remembered } from './first-choices.ts';
import { ModelFields } from './model-fields.tsx';
import { RightsFields } from './rights-fields.tsx';
import { Warnings } from './warnings.tsx';

/** Outlives the dialog, so that a stray Escape loses nothing. */
const draft = createStore('');
const close = () => newAgentOpen.set(false);

function Form({ folders, providers }: { folders: FolderStatus[]; providers: Provider[] }) {
  const prompt = useStore(draft);
  const [form, setForm] = useState(() => firstChoices(folders, providers));
  const change = (part: Partial<typeof form>) => setForm((before) => ({ ...before, ...part }));
  const checks = useOperation('doctor.run', {}).data?.filter(({ subject }) => subject === form.provider) ?? [];
  const abilities = abilitiesIn(providers, form.provider);
  const rights = enforceable(abilities, form);
  const folder = folders.find(({ id }) => id === form.folder);
  const { add, askTrust, dialog } = useFolderDialogs(({ id }) => change({ folder: id }));

  const unasked = folder && needsTrust(folder) && folder.id;
  const ask = useEffectEvent(() => folder && askTrust(folder));
  useEffect(() => {
    if (unasked) ask();
  }, [unasked]);

  async function start() {
    await call('session.create', {
      ...form,
      ...rights,
      prompt,
      model: form.model.trim() || null,
      effort: form.effort || null,
      title: form.title.trim() || undefined,
      stepBudget: form.stepBudget ? Number(form.stepBudget) : null,
    });
    remembered.set({ folder: form.folder, provider: form.provider, model: form.model });
    draft.set('');
    openView({ name: 'board' });
  }

  if (dialog) return dialog;
  return (
    <FormDialog
      wide
      title="New agent"
      action="Start agent"
      aside={`${MODIFIER}+Enter starts it`}
      disabled={!folder}
      onSubmit={start}
      onClose={close}
      notes={<Warnings checks={checks} folder={folder} />}
    >
      <Field label="First message">
        <textarea
          placeholder="What should it do? (optional)"
          value={prompt}
          onChange={(event) => draft.set(event.target.value)}
          className="field-sizing-content max-h-64 min-h-24! resize-none py-1.5"
        />
      </Field>
      <div className="flex items-end gap-2">
        <Field label="Folder">
          <select
            value={form.folder}
            disabled={!folders.length}
            onChange={(event) => change({ folder: event.target.value })}
          >
            {!folder && <option value={form.folder}>Add a folder for the agent to work in</option>}
            <FolderOptions folders={folders} />
          </select>
        </Field>
        <Button icon={FolderPlus} onClick={add}>
          Add folder
        </Button>
      </div>
      <div className="flex gap-3">
        <Field label="Provider">
          <select
            value={form.provider}
            onChange={(event) => change({ provider: event.target.value, model: '', effort: '' })}
          >
            {providers.map(({ id }) => (
              <option key={id}>{id}</option>
            ))}
          </select>
        </Field>
        <ModelFields provider={form.provider} value={form} onChange={change} />
      </div>
      <RightsFields abilities={abilities} value={rights} onChange={change} />
      <div className="flex gap-3">
        <Field label="Title">
          <input
            placeholder="From the message"
            maxLength={200}
            value={form.title}
            onChange={(event) => change({ title: event.target.value })}
          />
        </Field>
        <Field label="Step budget" hint="Tool calls until it asks.">
          <input
            type="number"
            min={1}
            placeholder="No limit"
            value={form.stepBudget}
            onChange={(event) => change({ stepBudget: event.target.value })}
          />
        </Field>
      </div>
    </FormDialog>
  );
}

export default function NewAgent() {
  // A folder can have gained agent settings, or gone, without the hub knowing.
  const folders = useOperation('folder.list', {}, { refetchOnMount: 'always' });
  const providers = useOperation('provider.list', {});
  if (folders.data && providers.data) return <Form folders={folders.data} providers={providers.data} />;
  const error = folders.error ?? providers.error;
  const refetch = () => Promise.all([folders.refetch(), providers.refetch()]);
  return (
    error && (
      <Dialog title="New agent" onClose={close}>
        <PartNotLoaded what="The form" query={{ error, refetch }} />
      </Dialog>
    )
  );
}
