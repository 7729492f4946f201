import { useId } from 'react';

interface Props<Value> {
  label: string;
  value: Value;
  options: readonly { value: Value; name: string }[];
  onChange(value: Value): void;
}

/** A few radio buttons in the shape of one control. */
export function Segmented<Value extends string>({ label, value, options, onChange }: Props<Value>) {
  const group = useId();
  return (
    <div role="radiogroup" aria-label={label} className="flex h-7 shrink-0 rounded-md bg-hover p-0.5 max-sm:h-9">
      {options.map((option) => (
        <label
          key={option.value}
          className="relative flex flex-1 items-center justify-center rounded-sm px-2.5 font-medium text-muted outline-accent has-checked:bg-surface has-checked:text-ink has-checked:ring has-checked:ring-line-strong has-focus-visible:outline-2"
        >
          <input
            type="radio"
            name={group}
            checked={option.value === value}
            onChange={() => onChange(option.value)}
            className="absolute inset-0 size-full opacity-0"
          />
          {option.name}
        </label>
      ))}
    </div>
  );
}
