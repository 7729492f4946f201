import type { ApprovalSetting, Check, FolderStatus, Mode, Provider } from '../../contract/index.ts';
import { queryClient } from '../data/api.ts';
import { board } from '../data/live.ts';
import { createPreference } from '../data/store.ts';
import { blocks } from './warnings.tsx';

/** Rights are left out on purpose: each agent starts at act and review. */
export const remembered = createPreference<{ folder?: string; provider?: string; model?: string }>('new-agent', {});

/** What was used last in this browser, or else by the latest session, or else the first that is known to work. */
export function firstChoices(folders: FolderStatus[], providers: Provider[]) {
  const last = remembered.get();
  const latest = board.get()?.sessions.toSorted((a, b) => b.createdAt - a.createdAt)[0];
  const checks = queryClient.getQueryData<Check[]>(['doctor.run', {}]) ?? [];
  const usable = providers.find(({ id }) => !checks.some((check) => check.subject === id && blocks(check)));
  const firstOf = (known: { id: string }[], ...ids: (string | undefined)[]) =>
    ids.find((wanted) => known.some(({ id }) => id === wanted)) ?? known[0]?.id ?? '';
  const provider = firstOf(providers, last.provider, latest?.providerId, usable?.id);
  return {
    folder: firstOf(folders, last.folder, latest?.folderId),
    provider,
    model: (provider === last.provider && last.model) || '',
    effort: '',
    mode: 'act' as Mode,
    approval: 'review' as ApprovalSetting,
    title: '',
    stepBudget: '',
  };
}
