import { NumberRow } from '../settings/general.tsx';
import { Rows, Section } from '../settings/section.tsx';

export function TeamSettings() {
  return (
    <>
      <Section title="Loop guard" about="A relay beyond these limits waits in the inbox, for you to release or drop.">
        <Rows>
          <NumberRow
            name="relayWindowMinutes"
            title="Minutes over which relays are counted"
            detail="A message from you resets the counts. The first report on a delegation is not counted."
          />
          <NumberRow name="relaysOneWay" title="Relays from one agent to another" detail="In one direction." />
          <NumberRow name="relaysPerPair" title="Relays between two agents" detail="Both directions together." />
          <NumberRow name="relaysPerSender" title="Relays from one sender" detail="To all others together." />
        </Rows>
      </Section>
      <Section title="Teammates and subagents" about="How many agents an agent may start.">
        <Rows>
          <NumberRow
            name="teamCreations"
            title="Teammates that a team may create"
            detail="Within the loop guard's minutes."
          />
          <NumberRow name="subagentsAtOnce" title="Subagents at a time" detail="For each parent." />
          <NumberRow
            name="spawnsPerAgent"
            title="Subagents and tasks per agent"
            detail="Within the loop guard's minutes. A message from you starts the count again."
          />
          <NumberRow name="subagentDepth" title="Levels of subagents" detail="0 turns subagents and subchats off." />
        </Rows>
      </Section>
    </>
  );
}
