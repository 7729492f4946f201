import { Plus } from 'lucide-react';
import { useState } from 'react';
import { NotLoaded } from '../../changes/parts.tsx';
import { useOperation } from '../../data/api.ts';
import { Editor } from './editor.tsx';

const origins = { built_in: 'built in', edited: 'edited', own: '' };
const itemClass =
  'flex h-7 max-w-full shrink-0 items-center gap-2 rounded-md px-2 font-medium text-muted hover:bg-hover aria-pressed:bg-hover aria-pressed:text-ink max-sm:h-9';

export default function WorkflowsView() {
  const { data: workflows, error, refetch } = useOperation('workflow.list', {});
  const [chosen, choose] = useState<string | null>();
  if (!workflows)
    return (
      <div className="flex h-full">{error && <NotLoaded what="The workflows" error={error} retry={refetch} />}</div>
    );
  const shown = chosen === null ? undefined : (workflows.find(({ name }) => name === chosen) ?? workflows[0]);
  return (
    <div className="flex h-full @max-2xl:flex-col">
      <h2 className="sr-only">Workflows</h2>
      <fieldset
        aria-label="Workflows"
        className="flex @2xl:w-52 min-w-0 shrink-0 @2xl:flex-col @max-2xl:flex-wrap gap-0.5 overflow-auto @2xl:border-r @max-2xl:border-b p-2"
      >
        {workflows.map(({ name, origin }) => (
          <button
            key={name}
            type="button"
            aria-pressed={name === shown?.name}
            onClick={() => choose(name)}
            className={itemClass}
          >
            <span title={name} className="truncate">
              {name}
            </span>{' '}
            <span className="ml-auto @max-2xl:hidden shrink-0 font-normal text-muted text-xs">{origins[origin]}</span>
          </button>
        ))}
        <button type="button" aria-pressed={!shown} onClick={() => choose(null)} className={itemClass}>
          <Plus size={14} aria-hidden />
          New workflow
        </button>
      </fieldset>
      <Editor key={shown?.name ?? ''} workflow={shown} onSaved={choose} />
    </div>
  );
}
