import { act, useOperation } from '../data/api.ts';
import { NumberRow, SwitchRow } from '../settings/general.tsx';
import { Rows, Section } from '../settings/section.tsx';
import { useKept } from './storage.ts';

export function ChangeSettings() {
  const folders = useOperation('folder.list', {}).data;
  return (
    <Section title="Changes" about={`What agents change is recorded, to be reverted or committed. ${useKept()}`}>
      <Rows>
        <NumberRow
          name="fileWaitSeconds"
          title="Seconds to wait for a held file"
          detail="Then the write is refused, and the agent is told who holds the file."
        />
        <NumberRow name="keepDays" title="Days to keep ChangeSets" detail="Older ones can no longer be reverted." />
        <NumberRow name="keepMegabytes" title="Megabytes to keep" detail="Beyond this, the oldest ChangeSets go." />
        {folders?.map(({ id, name, autoCommit }) => (
          <SwitchRow
            key={id}
            title={`Commit each turn in ${name}`}
            detail="To the current branch, with the agent as author. Nothing is pushed."
            on={autoCommit}
            onChange={(on) => act('folder.update', { folder: id, autoCommit: on })}
          />
        ))}
      </Rows>
    </Section>
  );
}
