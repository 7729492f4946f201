import {
  type ComponentProps,
  cloneElement,
  type ReactElement,
  type ReactNode,
  type SyntheticEvent,
  useId,
  useState,
} from 'react';
import { messageOf } from '../../contract/index.ts';
import { Button } from './button.tsx';
import { cx, fieldClass } from './classes.ts';
import { Dialog } from './dialog.tsx';
import { Ticks } from './ticks.tsx';

/** Runs `work` once at a time, and keeps a refusal for the form to show. */
export function useSubmit(work: () => Promise<unknown>) {
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string>();
  function onSubmit(event: SyntheticEvent) {
    event.preventDefault();
    if (busy) return;
    setBusy(true);
    work()
      .then(() => undefined, messageOf)
      .then(setProblem)
      .finally(() => setBusy(false));
  }
  return { onSubmit, problem, forget: () => setProblem(undefined) };
}

const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ block: 'nearest' });

export function Problem({ text }: { text: string | undefined }) {
  if (!text) return null;
  return (
    <p ref={reveal} role="alert" className="break-words rounded-md bg-danger-soft px-2.5 py-1.5 text-danger">
      <Ticks text={text} />
    </p>
  );
}

/** Labels and styles the one `input`, `select` or `textarea` in it. */
export function Field({
  label,
  hint,
  children,
}: {
  label: string;
  hint?: ReactNode;
  children: ReactElement<ComponentProps<'input'>>;
}) {
  const id = useId();
  return (
    <div className="flex min-w-0 flex-1 flex-col gap-1">
      <label htmlFor={id} className="font-medium text-xs">
        {label}
      </label>
      {cloneElement(children, {
        id,
        'aria-describedby': hint ? `${id}-hint` : undefined,
        className: cx(fieldClass, 'w-full max-sm:min-h-9', children.props.className),
      })}
      {hint && (
        <p id={`${id}-hint`} className="break-words text-muted text-xs">
          {hint}
        </p>
      )}
    </div>
  );
}

interface FormDialogProps extends ComponentProps<typeof Dialog> {
  /** The label of the button that submits. */
  action: string;
  /** The dialog closes when this succeeds, and shows why when it does not. */
  onSubmit(): Promise<unknown>;
  /** Beside the buttons, where there is a keyboard. */
  aside?: string;
  danger?: boolean;
  disabled?: boolean;
  /** Below the buttons, so that what arrives late does not move them. */
  notes?: ReactNode;
}

/** Ctrl or Cmd with Enter submits from any field. */
export function FormDialog({
  action,
  onSubmit: work,
  aside,
  danger,
  disabled,
  notes,
  children,
  ...dialog
}: FormDialogProps) {
  const { onSubmit, problem } = useSubmit(() => work().then(dialog.onClose));
  return (
    <Dialog {...dialog}>
      <form
        onSubmit={onSubmit}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
          event.preventDefault();
          if (!disabled) event.currentTarget.requestSubmit();
        }}
        className="flex flex-col gap-3"
      >
        {children}
        <div className="flex items-center justify-end gap-2 pt-1 max-sm:sticky max-sm:-bottom-4 max-sm:-mx-4 max-sm:-my-2 max-sm:bg-raised max-sm:px-4 max-sm:py-2">
          <span className="mr-auto text-muted text-xs max-sm:hidden">{aside}</span>
          <Button onClick={dialog.onClose}>Cancel</Button>
          <Button type="submit" variant={danger ? 'danger' : 'primary'} disabled={disabled}>
            {action}
          </Button>
        </div>
        <Problem text={problem} />
        {notes}
      </form>
    </Dialog>
  );
}

export function RenameDialog(props: {
  title: string;
  name: string;
  onRename(name: string): Promise<unknown>;
  onClose(): void;
}) {
  const [name, setName] = useState(props.name);
  return (
    <FormDialog title={props.title} action="Rename" onSubmit={() => props.onRename(name)} onClose={props.onClose}>
      <Field label="Name">
        <input
          required
          value={name}
          onChange={(event) => setName(event.target.value)}
          onFocus={(event) => event.target.select()}
        />
      </Field>
    </FormDialog>
  );
}
