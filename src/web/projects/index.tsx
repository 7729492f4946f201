import { ListOrdered, Plus, Server, SquareKanban } from 'lucide-react';
import { useState } from 'react';
import type { Project } from '../../contract/index.ts';
import { barClass, NotLoaded } from '../changes/parts.tsx';
import { useFolder } from '../data/api.ts';
import { openView } from '../shell/navigation.ts';
import { ViewLink } from '../shell/view-link.tsx';
import { Button } from '../ui/button.tsx';
import { counted } from '../ui/counted.ts';
import { Empty } from '../ui/empty.tsx';
import { Ticks } from '../ui/ticks.tsx';
import { Holds, Progress, ProjectControls, ProjectForm, Waiting } from './controls.tsx';
import { useProjects } from './live.ts';

function ProjectRow({ project }: { project: Project }) {
  const { id, name, counts, pauseReason } = project;
  const underWay = counts.in_progress + counts.review;
  const facts = [
    useFolder(project.folderId)?.name,
    project.providerId,
    counted(project.workers, 'worker'),
    project.pool && `pool ${project.pool}`,
    underWay > 0 && `${underWay} under way`,
  ];
  return (
    <li className="relative flex flex-wrap items-center gap-x-4 gap-y-1 border-b px-3 py-2 hover:bg-sunken">
      <div className="min-w-0 flex-1 @max-xl:basis-full">
        <div className="flex items-baseline gap-2">
          <ViewLink view={{ name: 'project', id }} className="truncate font-medium after:absolute after:inset-0">
            {name}
          </ViewLink>
          <Holds project={project} />
          <Waiting project={project} />
        </div>
        <p className="truncate text-muted text-xs">{facts.filter(Boolean).join(' · ')}</p>
      </div>
      <div className="w-48 @max-xl:flex-1">
        <Progress project={project} />
      </div>
      <ProjectControls project={project} />
      {pauseReason && (
        <p className="wrap-anywhere line-clamp-3 basis-full text-danger">
          <Ticks text={pauseReason} />
        </p>
      )}
    </li>
  );
}

export default function ProjectsView() {
  const { data: projects, error, refetch } = useProjects();
  const [creating, setCreating] = useState(false);
  const create = (label: string) => (
    <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
      {label}
    </Button>
  );
  return (
    <div className="flex h-full flex-col">
      <div className={barClass}>
        <h2 className="mr-auto font-semibold">Projects</h2>
        <Button variant="quiet" icon={ListOrdered} onClick={() => openView({ name: 'workflows' })}>
          Workflows
        </Button>
        <Button variant="quiet" icon={Server} onClick={() => openView({ name: 'machines' })}>
          <span className="@max-md:sr-only">Machines</span>
        </Button>
        {create('New project')}
      </div>
      {error && !projects && <NotLoaded what="The projects" error={error} retry={refetch} />}
      {projects?.length === 0 && (
        <Empty icon={SquareKanban} title="No projects yet" action={create('Create a project')}>
          A project is a board of cards that agents work through. Each card is verified, then lands as a commit of its
          own.
        </Empty>
      )}
      {!!projects?.length && (
        <ul aria-label="Projects" className="min-h-0 flex-1 overflow-y-auto">
          {projects.map((project) => (
            <ProjectRow key={project.id} project={project} />
          ))}
        </ul>
      )}
      {creating && <ProjectForm onClose={() => setCreating(false)} />}
    </div>
  );
}
