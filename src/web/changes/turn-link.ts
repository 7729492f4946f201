import { type ChangeSetSummary, messageOf, Refusal } from '../../contract/index.ts';
import { openChatAt } from '../chat/sought.ts';
import { call } from '../data/api.ts';
import { openView } from '../shell/navigation.ts';
import { toast } from '../ui/toast.tsx';

export async function openTurn({ id, sessionId, turnId }: ChangeSetSummary): Promise<void> {
  try {
    await call('session.get', { id: sessionId });
    openChatAt({ sessionId, turnId });
  } catch (error) {
    if (!(error instanceof Refusal && error.code === 'not_found')) return toast(messageOf(error), { tone: 'danger' });
    toast('That session was deleted. Only its changes are kept.');
    openView({ name: 'changeSet', id });
  }
}
