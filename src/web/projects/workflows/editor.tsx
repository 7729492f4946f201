import { Plus, RotateCcw, Trash2 } from 'lucide-react';
import { useRef } from 'react';
import { flushSync } from 'react-dom';
import { blankStep, type Workflow, type WorkflowStep } from '../../../contract/index.ts';
import { showDialog } from '../../changes/dialog-host.tsx';
import { call, useOperation } from '../../data/api.ts';
import { Button } from '../../ui/button.tsx';
import { Field, FormDialog, useSubmit } from '../../ui/form.tsx';
import { useDraft } from '../draft.ts';
import { DraftForm } from '../fields.tsx';
import { StepEditor } from './step.tsx';

const MOST_STEPS = 20;

/** A step's fields keep their place in the page, and so the focus, when it moves. */
type Keyed = WorkflowStep & { key: number };

function confirmRemove({ name, origin }: Workflow, onRemoved: () => void): void {
  const action = origin === 'own' ? 'Delete' : 'Reset';
  const remove = () => call('workflow.remove', { name }).then(onRemoved);
  showDialog((close) => (
    <FormDialog danger title={`${action} ${name}?`} action={action} onSubmit={remove} onClose={close}>
      <p>
        {origin === 'own'
          ? 'This workflow cannot be brought back.'
          : 'Your changes are lost, and the built-in steps come back.'}{' '}
        Cards that have started keep their steps.
      </p>
    </FormDialog>
  ));
}

/** Without a workflow, it makes a new one. */
export function Editor({ workflow, onSaved }: { workflow?: Workflow; onSaved(name: string): void }) {
  const all = useOperation('workflow.list', {});
  const { value, dirty, change, settle } = useDraft(`workflow ${workflow?.name ?? ''}`, {
    name: workflow?.name ?? '',
    description: workflow?.description ?? '',
    steps: (workflow?.steps ?? [blankStep]).map((step, key): Keyed => ({ ...step, key })),
  });
  const { steps } = value;
  const { onSubmit, problem, forget } = useSubmit(async () => {
    const taken = !workflow && all.data?.find(({ name }) => name.toLowerCase() === value.name.trim().toLowerCase());
    if (taken) throw new Error(`There is already a workflow named ${taken.name}. Choose another name.`);
    const { name } = await call('workflow.save', { ...value, steps: steps.map(({ key: _, ...step }) => step) });
    await all.refetch();
    settle();
    onSaved(name);
  });
  function discard() {
    settle();
    forget();
  }
  const page = useRef<HTMLDivElement>(null);
  /** The button that was pressed may be gone or disabled by then, so the focus goes to the step at `index`. */
  function arrange(next: Keyed[], index: number, label?: string) {
    flushSync(() => change({ steps: next }));
    const step = page.current?.querySelectorAll('fieldset')[Math.min(index, next.length - 1)];
    (step?.querySelector<HTMLElement>(`[aria-label="${label}"]:enabled`) ?? step?.querySelector('input'))?.focus();
  }
  const addStep = () =>
    arrange([...steps, { ...blankStep, key: Math.max(...steps.map(({ key }) => key)) + 1 }], steps.length);

  return (
    <DraftForm dirty={dirty} problem={problem} onSubmit={onSubmit} onDiscard={discard}>
      <div ref={page} className="mx-auto flex max-w-3xl flex-col gap-3 @lg:p-6 p-4">
        <div className="flex min-h-7 items-center gap-2">
          <h3 className="min-w-0 flex-1 truncate font-semibold text-base">{workflow?.name ?? 'New workflow'}</h3>
          {workflow && workflow.origin !== 'built_in' && (
            <Button
              icon={workflow.origin === 'own' ? Trash2 : RotateCcw}
              onClick={() => confirmRemove(workflow, settle)}
            >
              {workflow.origin === 'own' ? 'Delete…' : 'Reset to built-in…'}
            </Button>
          )}
        </div>
        <p className="-mt-2 text-muted">
          Each step gets a fresh worker, who sees the card, its diff and the hand-offs so far.
        </p>
        {!workflow && (
          <Field label="Name">
            <input
              required
              maxLength={200}
              value={value.name}
              onChange={({ target }) => change({ name: target.value })}
            />
          </Field>
        )}
        <Field label="Description">
          <input
            maxLength={500}
            value={value.description}
            onChange={({ target }) => change({ description: target.value })}
          />
        </Field>
        {steps.map((step, index) => (
          <StepEditor
            key={step.key}
            step={step}
            index={index}
            count={steps.length}
            onChange={(part) => change({ steps: steps.with(index, { ...step, ...part }) })}
            onMove={(by) =>
              arrange(
                steps.toSpliced(index, 1).toSpliced(index + by, 0, step),
                index + by,
                by < 0 ? 'Move up' : 'Move down',
              )
            }
            onRemove={() => arrange(steps.toSpliced(index, 1), index)}
          />
        ))}
        <Button icon={Plus} className="w-fit" disabled={steps.length >= MOST_STEPS} onClick={addStep}>
          Add step
        </Button>
      </div>
    </DraftForm>
  );
}
