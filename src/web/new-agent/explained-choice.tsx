import { Segmented } from '../ui/segmented.tsx';

export function ExplainedChoice<Value extends string>(props: {
  label: string;
  value: Value;
  options: readonly { value: Value; name: string; hint: string }[];
  onChange(value: Value): void;
}) {
  return (
    <div className="flex min-w-0 flex-1 flex-col gap-1">
      <span aria-hidden className="font-medium text-xs">
        {props.label}
      </span>
      <Segmented {...props} />
      <p className="text-muted text-xs">{props.options.find(({ value }) => value === props.value)?.hint}</p>
    </div>
  );
}
