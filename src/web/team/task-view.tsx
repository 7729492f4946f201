import { MessageSquare, SquareTerminal } from 'lucide-react';
import { useBoard, useSession } from '../data/live.ts';
import { openView } from '../shell/navigation.ts';
import { Button } from '../ui/button.tsx';
import { Empty } from '../ui/empty.tsx';
import { TaskPane } from './panes/pane.tsx';

export default function TaskView({ id }: { id: string }) {
  const task = useBoard(({ tasks }) => tasks.find((one) => one.id === id));
  const owner = useSession(task?.sessionId ?? '');
  return (
    <div className="flex h-full flex-col bg-surface">
      <h2 className="sr-only">Background task</h2>
      {task ? (
        <TaskPane task={task}>
          <Button
            variant="quiet"
            icon={MessageSquare}
            title="Open its session"
            onClick={() => openView({ name: 'chat', id: task.sessionId })}
          >
            <span className="max-w-24 @lg:max-w-48 truncate">{owner?.title ?? 'Its session'}</span>
          </Button>
        </TaskPane>
      ) : (
        <Empty icon={SquareTerminal} title="This task is no longer kept">
          A session keeps only its latest tasks. Its chat says how this one ended.
        </Empty>
      )}
    </div>
  );
}
