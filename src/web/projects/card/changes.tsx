import { FileDiff } from 'lucide-react';
import type { Card, CardDetail, Output } from '../../../contract/index.ts';
import { SendComments } from '../../changes/comments.tsx';
import { showDialog } from '../../changes/dialog-host.tsx';
import { KeyHints } from '../../changes/keys.tsx';
import { NotLoaded } from '../../changes/parts.tsx';
import { confirmInferred, showConflict } from '../../changes/revert.tsx';
import { ChangedFiles, diffKeys } from '../../changes/review.tsx';
import { useChangeSets } from '../../changes/summaries.ts';
import { act, call } from '../../data/api.ts';
import { counted } from '../../ui/counted.ts';
import { Empty } from '../../ui/empty.tsx';
import { FormDialog } from '../../ui/form.tsx';
import { toast } from '../../ui/toast.tsx';

function settle(card: Card, { revert, commit }: Output<'card.revert'>): void {
  if (revert.status === 'conflict') showConflict('This card cannot be reverted', revert);
  else if (revert.status === 'unconfirmed') {
    confirmInferred(counted(revert.files.length, 'file'), revert, async () =>
      settle(card, await call('card.revert', { id: card.id, confirmed: true })),
    );
  } else {
    const sha = commit?.commits[0]?.sha.slice(0, 7);
    const skipped =
      revert.skipped.length > 0 ? ` Left alone: ${revert.skipped.map(({ path }) => path).join(', ')}.` : '';
    toast(`Reverted #${card.number}${sha ? ` in commit ${sha}` : ''}.${skipped}`);
  }
}

export function confirmRevert(card: Card): void {
  const revert = async () => settle(card, await call('card.revert', { id: card.id }));
  showDialog((close) => (
    <FormDialog danger title={`Revert #${card.number}?`} action="Revert" onSubmit={revert} onClose={close}>
      <p>
        Its changes are taken out of the folder{card.commit && ', and a new commit takes them off the branch'}. The card
        returns to the backlog, blocked.
      </p>
    </FormDialog>
  ));
}

export async function unshelve({ id }: Card): Promise<void> {
  const result = await act('card.unshelve', { id });
  if (result?.status === 'conflict') showConflict('The changes cannot be put back', result);
  if (result?.status === 'done') toast(`Put ${counted(result.files.length, 'file')} back in the folder.`);
}

export function CardChanges({ card }: { card: CardDetail }) {
  const { sets, loading, failed } = useChangeSets(card.changeSetIds);
  if (failed?.error) return <NotLoaded what="The changes" error={failed.error} retry={failed.refetch} />;
  if (sets.length === 0) {
    return (
      !loading && (
        <Empty icon={FileDiff} title="No changes are kept for this card">
          What its workers change shows here as they work.
        </Empty>
      )
    );
  }
  const authors = new Map(sets.map(({ sessionId, author }) => [sessionId, author]));
  return (
    <>
      <ChangedFiles sets={sets} byTurn={sets.length > 1} />
      <div className="flex shrink-0 justify-end gap-2 border-t px-3 py-1.5 empty:hidden">
        {[...authors].map(([sessionId, author]) => (
          <SendComments key={sessionId} sessionId={sessionId} author={author} />
        ))}
      </div>
      <KeyHints of={diffKeys} />
    </>
  );
}
