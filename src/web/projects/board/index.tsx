import { Plus } from 'lucide-react';
import { useDeferredValue, useRef, useState } from 'react';
import { enterList, useViewKeys } from '../../changes/keys.tsx';
import { barClass, Notice, NotLoaded } from '../../changes/parts.tsx';
import { Button } from '../../ui/button.tsx';
import { fieldClass } from '../../ui/classes.ts';
import { onDemand } from '../../ui/on-demand.tsx';
import { Segmented } from '../../ui/segmented.tsx';
import { Ticks } from '../../ui/ticks.tsx';
import { Holds, Progress, ProjectControls } from '../controls.tsx';
import { Gone } from '../gone.tsx';
import { useCards, useProjects } from '../live.ts';
import { Kanban } from './kanban.tsx';

const DependencyGraph = onDemand(() => import('./graph.tsx'));
const NewCard = onDemand(() => import('../card/new.tsx'));

const pictures = [
  { value: 'board', name: 'Board' },
  { value: 'graph', name: 'Graph' },
];

export default function ProjectView({ id }: { id: string }) {
  const projects = useProjects();
  const list = useCards(id);
  const [typed, setTyped] = useState('');
  const filter = useDeferredValue(typed);
  const [picture, setPicture] = useState('board');
  const [adding, setAdding] = useState(false);
  const project = projects.data?.find((other) => other.id === id);
  const cards = list.data;
  const search = useRef<HTMLInputElement>(null);
  useViewKeys(search, { F: () => search.current?.select() });

  if (!project || !cards) {
    const { error } = project ? list : projects;
    return (
      <div className="flex h-full">
        {error ? (
          <NotLoaded what="The project" error={error} retry={() => [projects.refetch(), list.refetch()]} />
        ) : (
          projects.data && !project && <Gone what="project" list={{ name: 'projects' }} />
        )}
      </div>
    );
  }
  const Picture = picture === 'graph' ? DependencyGraph : Kanban;
  return (
    <div data-keys className="flex h-full flex-col">
      <div className={barClass}>
        <div className="flex min-w-0 flex-1 basis-32 items-center gap-3">
          <h2 className="truncate font-semibold">{project.name}</h2>
          <span className="@max-xl:hidden">
            <Progress project={project} />
          </span>
          <Holds project={project} />
        </div>
        <div className="@max-4xl:order-1 flex @max-4xl:basis-full gap-2">
          <input
            ref={search}
            type="search"
            onKeyDown={enterList}
            aria-label="Filter cards"
            placeholder="Filter cards"
            title="By title, #number, priority, workflow or “blocked”"
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
            className={`${fieldClass} w-0 min-w-0 flex-1 @4xl:w-48`}
          />
          <Segmented label="Show as" value={picture} options={pictures} onChange={setPicture} />
          <Button variant="primary" icon={Plus} aria-label="New card" onClick={() => setAdding(true)}>
            Card
          </Button>
        </div>
        <ProjectControls project={project} />
      </div>
      {project.pauseReason && (
        <div role="alert">
          <Notice tone="danger">
            <strong className="font-medium">Paused.</strong> <Ticks text={project.pauseReason} />
          </Notice>
        </div>
      )}
      <Picture project={project} cards={cards} filter={filter} />
      {adding && <NewCard project={project} cards={cards} onClose={() => setAdding(false)} />}
    </div>
  );
}
