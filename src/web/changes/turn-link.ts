import { type ChangeSetSummary, messageOf, Refusal } from '../../contract/index.ts';
import { call } from '../data/api.ts';
import { createStore } from '../data/store.ts';
import { openView } from '../shell/navigation.ts';
import { toast } from '../ui/toast.tsx';

/** The turn that its session's chat is to scroll to. */
export const soughtTurn = createStore<{ sessionId: string; turnId: string } | undefined>(undefined);

export async function openTurn({ id, sessionId, turnId }: ChangeSetSummary): Promise<void> {
  try {
    await call('session.get', { id: sessionId });
    soughtTurn.set({ sessionId, turnId });
    openView({ name: 'chat', id: sessionId });
  } catch (error) {
    if (!(error instanceof Refusal && error.code === 'not_found')) return toast(messageOf(error), { tone: 'danger' });
    toast('That session was deleted. Only its changes are kept.');
    openView({ name: 'changeSet', id });
  }
}
