import { useState } from 'react';
import { useOperation } from '../data/api.ts';
import { Field } from '../ui/form.tsx';

/** The empty string is the provider's default. */
export interface ModelChoice {
  model: string;
  effort: string;
}

const OTHER = '\n';

/** Usable before the provider has listed its models, and if it never does. */
export function ModelFields({
  provider,
  value: { model, effort },
  onChange,
}: {
  provider: string;
  value: ModelChoice;
  onChange(value: ModelChoice): void;
}) {
  const { data: models = [], isPending, isError } = useOperation('provider.models', { id: provider });
  const [typing, setTyping] = useState(false);
  const standard = models.find(({ isDefault }) => isDefault);
  const chosen = model ? models.find(({ id }) => id === model) : standard;
  const choose = (next: string) => onChange({ model: next, effort: '' });
  return (
    <>
      <Field label="Model">
        {typing ? (
          <input
            // biome-ignore lint/a11y/noAutofocus: it takes the place of the list that had the focus
            autoFocus
            placeholder="Model id"
            value={model}
            onChange={(event) => choose(event.target.value)}
            onBlur={() => setTyping(false)}
          />
        ) : (
          <select
            value={model}
            title={chosen?.description}
            onChange={({ target }) => (target.value === OTHER ? setTyping(true) : choose(target.value))}
          >
            <option value="">Default</option>
            {model && !chosen && <option value={model}>{model}</option>}
            {models.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
            {isPending && <option disabled>Listing models…</option>}
            {isError && <option disabled>{provider} did not list its models</option>}
            <option value={OTHER}>Other…</option>
          </select>
        )}
      </Field>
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
