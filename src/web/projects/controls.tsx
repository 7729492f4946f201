import { useQueries } from '@tanstack/react-query';
import { Ellipsis, Gauge, ListOrdered, Pause, Play, Settings, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { columns, type Project } from '../../contract/index.ts';
import { showDialog } from '../changes/dialog-host.tsx';
import { act, call } from '../data/api.ts';
import { useBoard } from '../data/live.ts';
import { openView } from '../shell/navigation.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { counted } from '../ui/counted.ts';
import { FormDialog } from '../ui/form.tsx';
import { Menu, MenuItem, MenuSeparator } from '../ui/menu.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import LimitDialog from '../usage/limit-dialog.tsx';

export const ProjectForm = onDemand(() => import('./form.tsx'));

const cardCount = ({ counts }: Project) => columns.reduce((sum, column) => sum + counts[column], 0);

/** Cards that won't be done count neither way. */
export function Progress({ project }: { project: Project }) {
  const { done, in_progress, review, wont_do } = project.counts;
  const total = cardCount(project) - wont_do;
  const share = (count: number) => ({ width: `${(count / (total || 1)) * 100}%` });
  return (
    <span className="flex shrink-0 items-center gap-2 text-muted text-xs">
      <span aria-hidden className="flex h-1.5 w-20 overflow-hidden rounded-full bg-line">
        <span className="bg-ok" style={share(done)} />
        <span className="bg-accent/35" style={share(in_progress + review)} />
      </span>
      {total === 0 ? 'No cards to do' : `${done.toLocaleString('en')} of ${total.toLocaleString('en')} done`}
    </span>
  );
}

const holdClass = 'shrink-0 rounded bg-warn-soft px-1.5 font-medium text-warn text-xs/5';

/** What keeps its cards from starting. */
export function Holds({ project: { paused, hold } }: { project: Project }) {
  return (
    <>
      {paused && <span className={holdClass}>Paused</span>}
      {hold?.gate === 'budget' && (
        <span title={hold.text} className={holdClass}>
          Held by a limit
        </span>
      )}
    </>
  );
}

/** How many of its workers wait for an answer. Only a card knows its project. */
export function Waiting({ project }: { project: Project }) {
  const sessions = useBoard((board) => board.sessions);
  const askers = useBoard((board) => board.approvals)
    .map(({ sessionId }) => sessionId)
    .filter((id) => sessions.some((session) => session.id === id && session.kind === 'worker'));
  const cards = useQueries({
    queries: [...new Set(askers)].map((id) => ({
      queryKey: ['card.get', { id }],
      queryFn: () => call('card.get', { id }),
    })),
  });
  const count = cards.filter(({ data }) => data?.projectId === project.id).length;
  return (
    count > 0 && (
      <span className={holdClass}>
        {counted(count, 'card')} {count === 1 ? 'needs' : 'need'} you
      </span>
    )
  );
}

function confirmDelete(project: Project): void {
  const remove = () => call('project.delete', { project: project.id }).then(() => openView({ name: 'projects' }));
  showDialog((close) => (
    <FormDialog danger title="Delete this project?" action="Delete" onSubmit={remove} onClose={close}>
      <p className="wrap-anywhere">
        This stops the workers of <strong className="font-medium">{project.name}</strong> and deletes its{' '}
        {counted(cardCount(project), 'card')} for good. Its commits, changes and reports stay.
      </p>
    </FormDialog>
  ));
}

export function ProjectControls({ project }: { project: Project }) {
  const { id, name, paused } = project;
  const [editing, setEditing] = useState(false);
  const [limiting, setLimiting] = useState(false);
  return (
    <div className="relative flex shrink-0 items-center gap-1">
      <Button
        icon={paused ? Play : Pause}
        title={
          paused ? 'Let cards start and land again' : 'Start and land no more cards. Running workers finish their step.'
        }
        className="w-22"
        onClick={() => act('project.update', { project: id, paused: !paused })}
      >
        {paused ? 'Resume' : 'Pause'}
      </Button>
      <Menu trigger={<IconButton icon={Ellipsis} label={`Actions for ${name}`} />}>
        <MenuItem icon={Settings} onClick={() => setEditing(true)}>
          Project settings…
        </MenuItem>
        <MenuItem icon={Gauge} onClick={() => setLimiting(true)}>
          Spending limit…
        </MenuItem>
        <MenuItem icon={ListOrdered} onClick={() => openView({ name: 'workflows' })}>
          Edit workflows
        </MenuItem>
        <MenuSeparator />
        <MenuItem icon={Trash2} danger onClick={() => confirmDelete(project)}>
          Delete project…
        </MenuItem>
      </Menu>
      {limiting && <LimitDialog scope="project" id={id} onClose={() => setLimiting(false)} />}
      {editing && <ProjectForm project={project} onClose={() => setEditing(false)} />}
    </div>
  );
}
