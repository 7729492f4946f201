import { MessageSquare, SquareTerminal } from 'lucide-react';
import { useBoard } from '../data/live.ts';
import { openView } from '../shell/navigation.ts';
import { IconButton } from '../ui/button.tsx';
import { Empty } from '../ui/empty.tsx';
import { TaskPane } from './panes/pane.tsx';

export default function TaskView({ id }: { id: string }) {
  const task = useBoard(({ tasks }) => tasks.find((one) => one.id === id));
  return (
    <div className="flex h-full flex-col bg-surface">
      <h2 className="sr-only">Background task</h2>
      {task ? (
        <TaskPane task={task}>
          <IconButton
            icon={MessageSquare}
            label="Open its session"
            onClick={() => openView({ name: 'chat', id: task.sessionId })}
          />
        </TaskPane>
      ) : (
        <Empty icon={SquareTerminal} title="This task is no longer kept">
          Only a session's latest tasks are. How this one ended is in its session's chat.
        </Empty>
      )}
    </div>
  );
}
