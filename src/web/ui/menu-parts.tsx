import { Menu as Base } from '@base-ui/react/menu';
import { Check, type LucideIcon } from 'lucide-react';
import { type ComponentProps, type ReactElement, type ReactNode, useEffect, useRef } from 'react';
import { cx, popupClass } from './classes.ts';

const itemClass =
  'flex min-h-7 cursor-default select-none items-center gap-2 rounded-md px-2 py-1 outline-none data-highlighted:bg-hover data-disabled:opacity-50 pointer-coarse:min-h-9 max-sm:min-h-9';

/** `firstClick` went to the plain button that this one replaces, and is played again. */
export function Menu({
  trigger,
  firstClick,
  align = 'end',
  children,
}: {
  trigger: ReactElement<ComponentProps<'button'>>;
  firstClick: MouseEventInit;
  align?: 'start' | 'end';
  children: ReactNode;
}) {
  const button = useRef<HTMLButtonElement>(null);
  const played = useRef(false);
  useEffect(() => {
    // Effects run again when a hidden panel is shown.
    if (played.current) return;
    played.current = true;
    queueMicrotask(() => {
      button.current?.focus();
      button.current?.dispatchEvent(new MouseEvent('click', firstClick));
    });
  }, [firstClick]);
  return (
    <Base.Root>
      <Base.Trigger ref={button} render={trigger} />
      <Base.Portal>
        <Base.Positioner align={align} sideOffset={4} className="z-50">
          <Base.Popup
            className={cx(
              popupClass,
              'max-h-(--available-height) min-w-44 max-w-[min(24rem,92vw)] overflow-y-auto p-1',
            )}
          >
            {children}
          </Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
}

export function MenuItem({
  icon: Icon,
  danger,
  children,
  ...props
}: Base.Item.Props & { icon?: LucideIcon; danger?: boolean }) {
  return (
    <Base.Item className={cx(itemClass, danger && 'text-danger')} {...props}>
      {Icon && <Icon size={14} aria-hidden className={danger ? undefined : 'text-muted'} />}
      {children}
    </Base.Item>
  );
}

export function MenuCheckbox({ children, ...props }: Base.CheckboxItem.Props) {
  return (
    <Base.CheckboxItem className={itemClass} {...props}>
      <Base.CheckboxItemIndicator keepMounted className="text-accent data-unchecked:invisible">
        <Check size={14} aria-hidden />
      </Base.CheckboxItemIndicator>
      {children}
    </Base.CheckboxItem>
  );
}

interface ChoiceProps<Value> {
  label: string;
  value: Value;
  options: readonly { value: Value; name: string; hint?: string }[];
  onChange(value: Value): void;
}

/** A labelled group of which one is chosen. */
export function MenuChoice<Value>({ label, value, options, onChange }: ChoiceProps<Value>) {
  return (
    <Base.RadioGroup value={value} onValueChange={onChange} aria-label={label}>
      <div aria-hidden className="px-2 pt-1.5 pb-1 text-muted text-xs">
        {label}
      </div>
      {options.map((option) => (
        <Base.RadioItem
          key={String(option.value)}
          value={option.value}
          closeOnClick
          className={cx(itemClass, 'items-start')}
        >
          <Base.RadioItemIndicator keepMounted className="mt-[3px] text-accent data-unchecked:invisible">
            <Check size={14} aria-hidden />
          </Base.RadioItemIndicator>
          <span>
            {option.name}
            {option.hint && <span className="block text-muted text-xs">{option.hint}</span>}
          </span>
        </Base.RadioItem>
      ))}
    </Base.RadioGroup>
  );
}

export const MenuSeparator = () => <Base.Separator className="-mx-1 my-1 h-px bg-line" />;
