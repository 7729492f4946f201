import { useState } from 'react';
import { useOperation } from '../data/api.ts';
import { Field } from '../ui/form.tsx';

/** The empty string is the provider's default. */
export interface ModelChoice {
  model: string;
  effort: string;
}

const OTHER = '\n';

function useModels(provider: string, model: string) {
  const {
    data: models = [],
    isLoading,
    isError,
  } = useOperation('provider.models', { id: provider }, { enabled: !!provider });
  return { models, isLoading, isError, chosen: models.find(({ id, isDefault }) => (model ? id === model : isDefault)) };
}

/** Usable before the provider has listed its models, if it never does, and without one. `unset` names the empty choice. */
export function ModelField({
  provider,
  model,
  unset = 'Default',
  onChange,
}: {
  provider: string;
  model: string;
  unset?: string;
  onChange(model: string): void;
}) {
  const { models, isLoading, isError, chosen } = useModels(provider, model);
  const [typing, setTyping] = useState(false);
  return (
    <Field label="Model">
      {typing ? (
        <input
          // biome-ignore lint/a11y/noAutofocus: it takes the place of the list that had the focus
          autoFocus
          placeholder="Model id"
          value={model}
          onChange={(event) => onChange(event.target.value)}
          onBlur={() => setTyping(false)}
        />
      ) : (
        <select
          value={model}
          title={chosen?.description}
          onChange={({ target }) => (target.value === OTHER ? setTyping(true) : onChange(target.value))}
        >
          <option value="">{unset}</option>
          {model && !chosen && <option value={model}>{model}</option>}
          {models.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
          {isLoading && <option disabled>Listing models…</option>}
          {isError && <option disabled>{provider} did not list its models</option>}
          <option value={OTHER}>Other…</option>
        </select>
      )}
    </Field>
  );
}

export function ModelFields({
  provider,
  value: { model, effort },
  onChange,
}: {
  provider: string;
  value: ModelChoice;
  onChange(value: ModelChoice): void;
}) {
  const { chosen } = useModels(provider, model);
  return (
    <>
      <ModelField provider={provider} model={model} onChange={(next) => onChange({ model: next, effort: '' })} />
      <Field label="Effort">
        <select
          value={effort}
          disabled={!chosen?.efforts.length}
          onChange={(event) => onChange({ model, effort: event.target.value })}
        >
          <option value="">Default</option>
          {chosen?.efforts.map((level) => (
            <option key={level}>{level}</option>
          ))}
        </select>
      </Field>
    </>
  );
}
