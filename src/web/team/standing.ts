import type { Session } from '../../contract/index.ts';
import { states } from '../ui/state-dot.tsx';
import { useScene } from './hooks.ts';
import { waitingText } from './scene.ts';

const ends = { completed: 'Done', failed: 'Failed', stopped: 'Stopped', interrupted: 'Interrupted' };

/** A session's state in a few words, which tell one that waits on others from one that is done. */
export function useStanding({ id, state, lastTurn }: Pick<Session, 'id' | 'state' | 'lastTurn'>): string {
  const waiting = useScene((scene) => waitingText(scene, id));
  return state === 'idle' ? waiting || (lastTurn ? ends[lastTurn] : 'Ready') : states[state].label;
}
