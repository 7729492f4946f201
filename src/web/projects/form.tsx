import { FolderPlus } from 'lucide-react';
import { useEffect, useEffectEvent, useState } from 'react';
import type { FolderStatus, Project, Provider } from '../../contract/index.ts';
import { PartNotLoaded } from '../changes/parts.tsx';
import { abilitiesIn } from '../data/abilities.ts';
import { call, useOperation } from '../data/api.ts';
import { needsTrust, useFolderDialogs } from '../folders/index.tsx';
import { FolderOptions } from '../folders/options.tsx';
import { ExplainedChoice } from '../new-agent/explained-choice.tsx';
import { firstChoices } from '../new-agent/first-choices.ts';
import { Warnings } from '../new-agent/warnings.tsx';
import { openView } from '../shell/navigation.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Field, FormDialog } from '../ui/form.tsx';
import { ungatedChoices } from '../ui/rights.ts';
import { useDraft } from './draft.ts';
import { AgentFields, Check, proseClass, WorkflowField } from './fields.tsx';
import { useProjects } from './live.ts';

const approvals = [
  {
    value: 'review',
    name: 'Review',
    hint: 'Workers wait in the inbox before every edit and every command that can change something.',
  },
  {
    value: 'instant',
    name: 'Instant',
    hint: 'Workers edit the folder and run sandboxed commands without asking you. Anything else waits in the inbox.',
  },
] as const;

const fieldsOf = (project: Partial<Project>) => ({
  name: project.name ?? '',
  folder: project.folderId ?? '',
  context: project.context ?? '',
  provider: project.providerId ?? '',
  model: project.model ?? null,
  approval: project.approval ?? 'instant',
  workflow: project.workflow ?? 'task',
  workers: String(project.workers ?? 1),
  pool: project.pool ?? '',
  commit: project.commit ?? true,
  branch: project.branch ?? '',
  verify: project.verify ?? '',
  setup: project.setup ?? '',
  copyFiles: project.copyFiles?.join('\n') ?? '',
  verifyMinutes: String(project.verifyMinutes ?? 30),
});
type Fields = ReturnType<typeof fieldsOf>;

/** What is undefined is not sent. */
const settingsOf = ({ folder: _, workers, pool, branch, copyFiles, verifyMinutes, ...plain }: Partial<Fields>) => ({
  ...plain,
  workers: workers ? Number(workers) : undefined,
  pool: pool === undefined ? undefined : pool.trim() || null,
  branch: branch?.trim() || undefined,
  copyFiles: copyFiles?.split('\n').flatMap((line) => line.trim() || []),
  verifyMinutes: verifyMinutes ? Number(verifyMinutes) : undefined,
});

interface Props {
  /** Without one, the form makes a new project. */
  project?: Project;
  onClose(): void;
}

function Form({ project, onClose, folders, providers }: Props & { folders: FolderStatus[]; providers: Provider[] }) {
  const [first] = useState(() => firstChoices(folders, providers));
  const saved = fieldsOf(project ?? { folderId: first.folder, providerId: first.provider });
  const { value, edits, change, settle } = useDraft(project?.id ?? 'new project', saved);
  const { gated } = abilitiesIn(providers, value.provider);
  const { refetch } = useProjects();
  const checks = useOperation('doctor.run', {}).data?.filter(({ subject }) => subject === value.provider) ?? [];
  const folder = folders.find(({ id }) => id === value.folder);
  const { add, askTrust, dialog } = useFolderDialogs(({ id }) => change({ folder: id }));
  const text = (field: Exclude<keyof Fields, 'commit' | 'model'>) => ({
    value: value[field],
    onChange: ({ target }: { target: { value: string } }) => change({ [field]: target.value }),
  });
  const code = { className: 'font-mono text-xs', spellCheck: false, autoCapitalize: 'off' };

  const unasked = !project && folder && needsTrust(folder) && folder.id;
  const ask = useEffectEvent(() => folder && askTrust(folder));
  useEffect(() => {
    if (unasked) ask();
  }, [unasked]);

  function choose(provider: string, model: Fields['model']) {
    change({ provider, model, ...(!abilitiesIn(providers, provider).gated && { approval: 'instant' }) });
  }

  async function save() {
    if (project) await call('project.update', { ...settingsOf(edits), project: project.id, model: value.model });
    else {
      const { id } = await call('project.create', { ...settingsOf(value), name: value.name, folder: value.folder });
      await refetch();
      openView({ name: 'project', id });
    }
    settle();
  }

  /** A new project's draft outlives the dialog, so that a stray Escape loses nothing. */
  function close() {
    if (project) settle();
    onClose();
  }

  if (dialog) return dialog;
  return (
    <FormDialog
      wide
      title={project ? 'Project settings' : 'New project'}
      action={project ? 'Save' : 'Create project'}
      disabled={!folder}
      onSubmit={save}
      onClose={close}
    >
      <div className="flex gap-3 max-sm:flex-col">
        <Field label="Name">
          <input required maxLength={200} {...text('name')} />
        </Field>
        <div className="flex min-w-0 flex-2 items-end gap-2">
          <Field label="Folder">
            <select disabled={!!project || folders.length === 0} {...text('folder')}>
              {!folder && <option value={value.folder}>None yet</option>}
              <FolderOptions folders={folders} />
            </select>
          </Field>
          {!project && (
            <Button icon={FolderPlus} onClick={add}>
              Add folder
            </Button>
          )}
        </div>
      </div>
      <Field label="Shared context">
        <textarea placeholder="What every worker should know (optional)" className={proseClass} {...text('context')} />
      </Field>
      <div className="grid grid-cols-2 gap-3 sm:grid-cols-[1fr_1fr_1.5fr_6rem]">
        <AgentFields value={value} onChange={({ provider, model }) => choose(provider ?? '', model)} />
        <WorkflowField value={value.workflow} onChange={(workflow) => change({ workflow })} />
        <Field label="Worker limit">
          <input type="number" required min={1} max={1000} {...text('workers')} />
        </Field>
      </div>
      <ExplainedChoice
        label="Approval"
        value={value.approval}
        options={gated ? approvals : ungatedChoices}
        onChange={(approval) => change({ approval })}
      />
      <Warnings checks={checks} folder={folder} />
      <div className="grid gap-3 border-t pt-3 sm:grid-cols-2">
        <Field
          label="Verify command"
          hint="Must pass on a private copy with only the card’s changes, or the card goes back to its worker. Install packages there with a setup command."
        >
          <input placeholder="None. For example: npm test" {...code} {...text('verify')} />
        </Field>
        <Check
          label="Commit each finished card"
          hint="One commit of just its own changes. Without this, or outside git, changes stay uncommitted and verify runs in the folder."
          checked={value.commit}
          onChange={(commit) => change({ commit })}
        />
      </div>
      <details>
        <summary className="w-fit cursor-default py-0.5 font-medium text-muted text-xs hover:text-ink">
          Setup, files to copy, branch, time limit and pool
        </summary>
        <div className="mt-2 grid gap-3 sm:grid-cols-2">
          <Field label="Setup command" hint="Runs in the private copy before each verify, and in a runner’s.">
            <input placeholder="None. For example: npm install" {...code} {...text('setup')} />
          </Field>
          <Field label="Files to copy" hint="Ignored files that the copy needs, one on each line.">
            <textarea
              rows={1}
              placeholder="None. For example: .env"
              {...code}
              className="field-sizing-content resize-none py-[5px] font-mono text-xs"
              {...text('copyFiles')}
            />
          </Field>
          <Field label="Branch" hint="Landing waits while the folder is on another.">
            <input required={!!project?.branch} placeholder="The current one" {...code} {...text('branch')} />
          </Field>
          <Field label="Time limit in minutes" hint="A verify that takes longer fails.">
            <input type="number" step="any" min={0} max={1440} required {...text('verifyMinutes')} />
          </Field>
          <Field label="Pool" hint="Workers run on this pool’s machines, and their cards land here.">
            <input placeholder="None: on the hub’s machine" {...code} {...text('pool')} />
          </Field>
        </div>
      </details>
    </FormDialog>
  );
}

export default function ProjectForm(props: Props) {
  const folders = useOperation('folder.list', {}, { refetchOnMount: 'always' });
  const providers = useOperation('provider.list', {});
  if (folders.data && providers.data) return <Form {...props} folders={folders.data} providers={providers.data} />;
  return (
    folders.errorUpdateCount + providers.errorUpdateCount > 0 && (
      <Dialog title="Project" onClose={props.onClose}>
        <PartNotLoaded what="The folders" query={folders} />
        {folders.data && <PartNotLoaded what="The providers" query={providers} />}
      </Dialog>
    )
  );
}
