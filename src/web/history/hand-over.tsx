import { useState } from 'react';
import { abilitiesOf, type Session, UNGATED } from '../../contract/index.ts';
import { PartNotLoaded } from '../changes/parts.tsx';
import { call, useOperation } from '../data/api.ts';
import { createStore, useStore } from '../data/store.ts';
import { ModelField } from '../new-agent/model-fields.tsx';
import { openView } from '../shell/navigation.ts';
import { Field, FormDialog } from '../ui/form.tsx';

/** By session. It outlives the dialog, so that a stray Escape loses nothing. */
const edits = createStore<Record<string, string | undefined>>({});

const kept = <Value,>(value: Value, allowed: readonly Value[] = [value]) =>
  allowed.includes(value) ? value : allowed[0];

export default function HandOverDialog({ session, onClose }: { session: Session; onClose(): void }) {
  const { id } = session;
  const providers = useOperation('provider.list', {});
  const others = providers.data?.filter((other) => other.id !== session.providerId) ?? [];
  const draft = useOperation('session.summary', { id }, { gcTime: 0 });
  const [choice, setChoice] = useState({ provider: '', model: '' });
  const summary = useStore(edits, (all) => all[id]) ?? draft.data?.text ?? '';
  const edit = (text: string | undefined) => edits.set({ ...edits.get(), [id]: text });
  const provider = others.find((other) => other.id === choice.provider) ?? others[0];
  const abilities = provider && abilitiesOf(provider);
  const rights = { mode: kept(session.mode, abilities?.modes), approval: kept(session.approval, abilities?.approvals) };
  const widened = rights.mode !== session.mode || rights.approval !== session.approval;

  async function handOver() {
    const next = await call('session.handOver', {
      id,
      provider: provider?.id ?? '',
      model: choice.model.trim() || null,
      ...rights,
      summary,
    });
    edit(undefined);
    openView({ name: 'chat', id: next.id });
  }

  return (
    <FormDialog
      wide
      title="Continue on another provider"
      action="Continue"
      disabled={!provider || !summary.trim()}
      onSubmit={handOver}
      onClose={onClose}
      notes={
        <>
          <PartNotLoaded what="The providers" query={providers} />
          <PartNotLoaded what="The summary" query={draft} />
        </>
      }
    >
      <div className="flex gap-3">
        <Field label="Provider">
          <select
            value={provider?.id ?? ''}
            onChange={({ target }) => setChoice({ provider: target.value, model: '' })}
          >
            {others.map((other) => (
              <option key={other.id}>{other.id}</option>
            ))}
          </select>
        </Field>
        <ModelField
          provider={provider?.id ?? ''}
          model={choice.model}
          onChange={(model) => setChoice({ ...choice, model })}
        />
      </div>
      {widened && (
        <p role="alert" className="text-warn">
          The new session will be in {rights.mode} and {rights.approval}. {UNGATED}.
        </p>
      )}
      <Field
        label="Summary"
        hint="All that the new agent will know. It gets this with your next message; this session stays as it is."
      >
        <textarea
          value={summary}
          placeholder={draft.data && 'Nothing has been said yet.'}
          onChange={({ target }) => edit(target.value)}
          className="h-[min(18rem,40dvh)]! resize-none py-1.5"
        />
      </Field>
    </FormDialog>
  );
}
