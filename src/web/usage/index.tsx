import { Pause } from 'lucide-react';
import { barClass } from '../changes/parts.tsx';
import { act } from '../data/api.ts';
import { useBoard } from '../data/live.ts';
import { Button } from '../ui/button.tsx';
import { Limits, RateWindows } from './limits.tsx';
import { Spending } from './spending.tsx';

export default function UsageView() {
  const paused = useBoard((board) => board.paused);
  return (
    <div className="flex h-full flex-col">
      <div className={barClass}>
        <h2 className="mr-auto font-semibold">Usage</h2>
        <Button icon={Pause} disabled={paused} className="sm:hidden" onClick={() => act('pause.set', { paused: true })}>
          Pause all
        </Button>
      </div>
      <div className="relative min-h-0 flex-1 overflow-y-auto">
        <div className="mx-auto flex max-w-5xl flex-col gap-8 p-4">
          <Limits />
          <Spending />
          <RateWindows />
        </div>
      </div>
    </div>
  );
}
