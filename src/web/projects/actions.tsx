import { Ban, Play, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { type Card, type Column, cardName, columnNames, columns, priorities } from '../../contract/index.ts';
import { showDialog } from '../changes/dialog-host.tsx';
import { act, call } from '../data/api.ts';
import { Field, FormDialog } from '../ui/form.tsx';
import { MenuChoice, MenuItem, MenuSeparator } from '../ui/menu.tsx';
import { priorityMarks } from './marks.tsx';
import { isOpen } from './order.ts';

const destinations = columns.map((value) => ({ value, name: columnNames[value] }));

const ranks = priorities.map((value) => ({ value, name: priorityMarks[value].name }));

const stops = ({ phase }: Card) =>
  ({
    idle: '',
    working: 'This stops its worker.',
    sign_off: 'This withdraws its request for your sign-off.',
    landing: 'This takes it out of the landing queue.',
    shelving: '',
    restoring: 'This keeps its worker from starting.',
  })[phase];

/** Why a move is worth a second look. Empty for one that is not. */
function consequences(card: Card, column: Column): string {
  const stopped = stops(card);
  if (column === 'wont_do') return stopped && `${stopped} Its changes are shelved, and can be put back.`;
  if (column === 'done') {
    const unlanded =
      'Nothing is verified or committed: its changes are yours to keep or revert. Cards that depend on it may start.';
    return stopped || (card.step && isOpen(card)) ? `${stopped} ${unlanded}` : '';
  }
  if (stopped) return `${stopped} Its changes are yours to keep or revert, and it stays blocked until you unblock it.`;
  return card.column === 'done' ? 'A worker will do it again, on top of what has landed.' : '';
}

/** `onMove` is called as the move is sent. */
export function moveCard(card: Card, column: Column, onMove?: () => void): void {
  if (card.column === column) return;
  const input = { id: card.id, column };
  const warning = consequences(card, column);
  if (!warning) {
    onMove?.();
    void act('card.move', input);
    return;
  }
  const move = () => {
    onMove?.();
    return call('card.move', input);
  };
  showDialog((close) => (
    <FormDialog
      title={`Move #${card.number} to ${columnNames[column]}?`}
      action={stops(card) ? 'Stop and move' : 'Move'}
      danger={!!stops(card)}
      onSubmit={move}
      onClose={close}
    >
      <p>{warning}</p>
    </FormDialog>
  ));
}

function BlockDialog({ card, onClose }: { card: Card; onClose(): void }) {
  const [reason, setReason] = useState('');
  const block = () => call('card.update', { id: card.id, blocked: reason });
  return (
    <FormDialog title={`Block #${card.number}`} action="Block" onSubmit={block} onClose={onClose}>
      <Field label="Reason" hint={`${stops(card)} It waits until you unblock it.`}>
        <input required value={reason} onChange={({ target }) => setReason(target.value)} />
      </Field>
    </FormDialog>
  );
}

/** Blocks an open card, or unblocks it. */
export const blocking = (card: Card) =>
  card.blocked === null
    ? {
        icon: Ban,
        children: 'Block…',
        onClick: () => showDialog((close) => <BlockDialog card={card} onClose={close} />),
      }
    : { icon: Play, children: 'Unblock', onClick: () => act('card.update', { id: card.id, blocked: null }) };

export function confirmDelete(card: Card, onDeleted?: () => void): void {
  const remove = () => call('card.delete', { id: card.id }).then(onDeleted);
  showDialog((close) => (
    <FormDialog danger title="Delete this card?" action="Delete" onSubmit={remove} onClose={close}>
      <p className="wrap-anywhere">
        <strong className="font-medium">{cardName(card)}</strong> is deleted for good, and cards that depend on it no
        longer wait for it. {stops(card)} Its changes stay, for you to keep or revert under Changes.
      </p>
    </FormDialog>
  ));
}

export function MoveChoice({ card, onMove }: { card: Card; onMove?(): void }) {
  return (
    <MenuChoice
      label="Move to"
      value={card.column}
      options={destinations}
      onChange={(column) => moveCard(card, column, onMove)}
    />
  );
}

export function CardMenuItems({ card, onMove, onDelete }: { card: Card; onMove(): void; onDelete(): void }) {
  return (
    <>
      <MoveChoice card={card} onMove={onMove} />
      {isOpen(card) && (
        <MenuChoice
          label="Priority"
          value={card.priority}
          options={ranks}
          onChange={(priority) => act('card.update', { id: card.id, priority })}
        />
      )}
      <MenuSeparator />
      {isOpen(card) && <MenuItem {...blocking(card)} />}
      <MenuItem icon={Trash2} danger onClick={onDelete}>
        Delete…
      </MenuItem>
    </>
  );
}
