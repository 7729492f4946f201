import { Activity, Suspense, useEffect, useEffectEvent } from 'react';
import { Refusal } from '../../../contract/index.ts';
import { useAutomationTitle } from '../../automation/title.ts';
import { useChangesTitle } from '../../changes/title.ts';
import { useOperation } from '../../data/api.ts';
import { useSession } from '../../data/live.ts';
import { useProjectsTitle } from '../../projects/title.ts';
import { useScene } from '../../team/hooks.ts';
import { StateDot } from '../../ui/state-dot.tsx';
import { toast } from '../../ui/toast.tsx';
import { useWorkbenchTitle } from '../../workbench/title.ts';
import { Boundary } from '../boundary.tsx';
import { pathOf, type View, views } from '../views.tsx';
import { keepScroll } from './scroll.ts';

/** A hidden panel keeps its state, but its effects, and so its subscriptions, end until it is shown again. */
export function Panel({ view, visible = true }: { view: View; visible?: boolean }) {
  const { Content } = views[view.name];
  return (
    <div
      ref={keepScroll}
      data-view={pathOf(view)}
      className="@container h-full overflow-hidden bg-surface outline-none"
    >
      <Activity mode={visible ? 'visible' : 'hidden'}>
        <Boundary>
          <Suspense>
            <Content id={view.id ?? ''} />
          </Suspense>
        </Boundary>
      </Activity>
    </div>
  );
}

/** A view's live title and mark. `onGone` is called when what it shows has been deleted. */
export function useHeading(view: View, onGone: () => void) {
  const id = view.name === 'chat' ? view.id : '';
  const live = useSession(id);
  const stored = useOperation('session.get', { id }, { enabled: !!id && !live });
  const gone = !live && stored.error instanceof Refusal && stored.error.code === 'not_found';
  const leave = useEffectEvent(onGone);
  useEffect(() => {
    if (!gone) return;
    toast('The session was deleted.');
    leave();
  }, [gone]);

  const ofChanges = useChangesTitle(view);
  const ofProjects = useProjectsTitle(view);
  const ofAutomation = useAutomationTitle(view);
  const ofWorkbench = useWorkbenchTitle(view);
  const ofTask = useScene(({ names }) => (view.name === 'task' ? names.get(view.id) : undefined));
  const { title, icon: Icon } = views[view.name];
  return {
    title: (live ?? stored.data)?.title ?? ofChanges ?? ofProjects ?? ofAutomation ?? ofWorkbench ?? ofTask ?? title,
    mark: live ? <StateDot state={live.state} /> : <Icon size={14} aria-hidden />,
    unseen: live?.unseen,
  };
}
