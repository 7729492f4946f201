import { useBoard } from '../data/live.ts';
import { useStore } from '../data/store.ts';
import { isNear, type Scene, sceneOf } from './scene.ts';
import { focusedAgent } from './signals.ts';

/** Whatever `select` returns must keep its identity while the scene does. */
export function useScene<Part = Scene>(select?: (scene: Scene) => Part): Part {
  return useBoard((board) => (select ? select(sceneOf(board)) : (sceneOf(board) as Part)));
}

/** Focus mode ends when its agent leaves the board. */
export function useFocus(): string | undefined {
  const focus = useStore(focusedAgent);
  return useScene(({ onBoard }) => (focus && onBoard.has(focus) ? focus : undefined));
}

export function useIsDimmed(id: string): boolean {
  const focus = useFocus();
  return useScene((scene) => !!focus && !isNear(scene, focus, id));
}
