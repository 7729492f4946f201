import { useState } from 'react';
import type { Session } from '../../contract/index.ts';
import { call } from '../data/api.ts';
import { useBoard } from '../data/live.ts';
import { Field, FormDialog } from '../ui/form.tsx';

export default function MembershipDialog({ session, onClose }: { session: Session; onClose(): void }) {
  const { id, title, teamId } = session;
  const sessions = useBoard((board) => board.sessions);
  const [teamOf, setTeamOf] = useState(teamId ?? '');
  const [owns, setOwns] = useState(session.owns ?? '');
  const leads = sessions.filter((one) => one.teamId === one.id);
  const loners = sessions.filter((one) => !one.teamId && one.id !== id && ['interactive', 'brain'].includes(one.kind));
  const members = sessions.filter((one) => one.teamId === teamOf && one.id !== id).map((one) => one.title);
  const ends = teamId === id && teamOf !== id;
  const hint = ends
    ? `${title} leads its team, so that team ends. Its members keep their chats.`
    : members.length > 0 && `With ${new Intl.ListFormat('en').format(members)}.`;
  const options = (label: string, list: Session[]) =>
    list.length > 0 && (
      <optgroup label={label}>
        {list.map((one) => (
          <option key={one.id} value={one.id}>
            {one.title}
          </option>
        ))}
      </optgroup>
    );
  return (
    <FormDialog
      title={`Team of ${title}`}
      action={ends ? 'End the team' : teamId && !teamOf ? 'Leave the team' : 'Save'}
      danger={ends}
      disabled={!teamId && !teamOf}
      onSubmit={() => (teamOf ? call('team.add', { id, teamOf, owns }) : call('team.leave', { id }))}
      onClose={onClose}
    >
      <Field label="Lead" hint={hint || 'Teammates are told of each other, and may send work and read chats.'}>
        <select value={teamOf} onChange={({ target }) => setTeamOf(target.value)}>
          <option value="">No team</option>
          {options('Teams', leads)}
          {options('A new team, led by', loners)}
        </select>
      </Field>
      <Field label="Owns" hint="The files or area that it alone changes.">
        <input disabled={!teamOf} maxLength={300} value={owns} onChange={({ target }) => setOwns(target.value)} />
      </Field>
    </FormDialog>
  );
}
