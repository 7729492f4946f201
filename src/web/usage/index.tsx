import { Pause } from 'lucide-react';
import { act } from '../data/api.ts';
import { useBoard } from '../data/live.ts';
import { Button } from '../ui/button.tsx';
import { Limits, RateWindows } from './limits.tsx';
import { Spending } from './spending.tsx';

export default function UsageView() {
  const paused = useBoard((board) => board.paused);
  return (
    <div className="relative h-full overflow-y-auto bg-surface">
      <div className="mx-auto flex max-w-4xl flex-col gap-8 @lg:p-8 p-4">
        <Button
          icon={Pause}
          disabled={paused}
          className="-mb-4 sm:hidden"
          onClick={() => act('pause.set', { paused: true })}
        >
          Pause all
        </Button>
        <Limits />
        <Spending />
        <RateWindows />
      </div>
    </div>
  );
}
