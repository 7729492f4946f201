import { HardHat } from 'lucide-react';
import type { Session } from '../../contract/index.ts';

export function Hat({ hat }: Pick<Session, 'hat'>) {
  if (!hat) return null;
  return (
    <span
      title={hat.scope}
      className="flex min-w-6 max-w-36 items-center gap-1 rounded bg-hover px-1.5 text-ink text-xs leading-4.5"
    >
      <HardHat size={12} aria-hidden />
      <span className="sr-only">Hat: </span>
      <span className="truncate">{hat.name}</span>
    </span>
  );
}
