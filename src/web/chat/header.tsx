import { Archive, Ellipsis, Eye, EyeOff, FileDiff, Folder, Footprints, Gauge, Server } from 'lucide-react';
import { useState } from 'react';
import { addressOf, type Session } from '../../contract/index.ts';
import { isComposing } from '../composer/keys.ts';
import { act, call, useFolder, useOperation } from '../data/api.ts';
import { HistoryItems } from '../history/index.tsx';
import { BackToCard } from '../projects/elsewhere.tsx';
import { setArchived } from '../sessions/actions.tsx';
import { openView } from '../shell/navigation.ts';
import { costOf } from '../team/cost.ts';
import { TeamItems } from '../team/dialogs.tsx';
import { PeerLink } from '../team/message.tsx';
import { IconButton } from '../ui/button.tsx';
import { cx, fieldClass } from '../ui/classes.ts';
import { Field, FormDialog } from '../ui/form.tsx';
import { Menu, MenuItem, MenuSeparator } from '../ui/menu.tsx';
import { StateDot, states } from '../ui/state-dot.tsx';
import LimitDialog from '../usage/limit-dialog.tsx';
import { ConnectionChips, ConnectionsItem } from '../workbench/connections/chips.tsx';

const selectAll = (input: HTMLInputElement | null) => input?.select();
const takeFocus = (button: HTMLButtonElement | null) => button?.focus();

function Title({ session: { id, title } }: { session: Session }) {
  const [phase, setPhase] = useState<'shown' | 'editing' | 'left by key'>('shown');
  async function save(value: string, next: typeof phase) {
    const unchanged = !value.trim() || value === title;
    if (unchanged || (await act('session.update', { id, title: value }))) setPhase(next);
  }
  if (phase === 'editing') {
    return (
      <input
        ref={selectAll}
        aria-label="Title"
        defaultValue={title}
        maxLength={200}
        className={cx(fieldClass, 'w-80 min-w-0 font-medium')}
        onBlur={({ target }) => save(target.value, 'shown')}
        onKeyDown={(event) => {
          if (isComposing(event) || (event.key !== 'Enter' && event.key !== 'Escape')) return;
          event.preventDefault();
          if (event.key === 'Escape') event.currentTarget.value = title;
          void save(event.currentTarget.value, 'left by key');
        }}
      />
    );
  }
  return (
    <h2 className="flex min-w-0">
      <button
        ref={phase === 'left by key' ? takeFocus : undefined}
        type="button"
        title="Rename"
        className="h-7 truncate rounded-md px-1.5 font-semibold hover:bg-hover"
        onClick={() => setPhase('editing')}
      >
        {title}
      </button>
    </h2>
  );
}

function StepBudget({ session: { id, stepBudget }, onClose }: { session: Session; onClose(): void }) {
  const [steps, setSteps] = useState(String(stepBudget ?? ''));
  const save = () => call('session.update', { id, stepBudget: steps ? Number(steps) : null });
  return (
    <FormDialog title="Step budget" action="Save" onSubmit={save} onClose={onClose}>
      <Field label="Steps" hint="A turn pauses and asks after this many tool calls.">
        <input
          type="number"
          min={1}
          placeholder="No limit"
          value={steps}
          onChange={({ target }) => setSteps(target.value)}
        />
      </Field>
    </FormDialog>
  );
}

function Actions({ session }: { session: Session }) {
  const { id, onBoard, stepBudget } = session;
  const [budgeting, setBudgeting] = useState(false);
  const provider = useOperation('provider.list', {}).data?.find((other) => other.id === session.providerId);
  const [limiting, setLimiting] = useState(false);
  return (
    <>
      <Menu trigger={<IconButton icon={Ellipsis} label="Session menu" aria-keyshortcuts="Alt+M" />}>
        <MenuItem icon={FileDiff} onClick={() => openView({ name: 'sessionChanges', id })}>
          Review changes
        </MenuItem>
        <MenuItem icon={Footprints} onClick={() => setBudgeting(true)}>
          Step budget…
          <span className="ml-auto pl-4 text-muted">{stepBudget}</span>
        </MenuItem>
        <MenuItem icon={Gauge} onClick={() => setLimiting(true)}>
          Spending limit…
        </MenuItem>
        {session.kind !== 'worker' && (
          <MenuItem icon={onBoard ? EyeOff : Eye} onClick={() => act('session.update', { id, onBoard: !onBoard })}>
            {onBoard ? 'Stow off the board' : 'Put on the board'}
          </MenuItem>
        )}
        <ConnectionsItem session={session} />
        <TeamItems session={session} />
        <HistoryItems session={session} kind={provider?.kind} />
        <MenuSeparator />
        <MenuItem icon={Archive} onClick={() => setArchived(session, true)}>
          {session.turn ? 'Stop and archive' : 'Archive'}
        </MenuItem>
      </Menu>
      {limiting && <LimitDialog scope="session" id={id} onClose={() => setLimiting(false)} />}
      {budgeting && <StepBudget session={session} onClose={() => setBudgeting(false)} />}
    </>
  );
}

export function Header({ session }: { session: Session }) {
  const { state, archived } = session;
  const folder = useFolder(session.folderId);
  const cost = costOf(session);
  return (
    <div className="flex h-10 shrink-0 items-center gap-1 border-b pr-1.5 pl-3">
      <StateDot state={state} />
      <Title session={session} />
      <span role="status" className="@max-lg:sr-only shrink-0 text-muted">
        {archived ? 'Archived' : states[state].label}
      </span>
      {session.parentId && (
        <span className="@max-lg:hidden truncate text-muted">
          · subagent of <PeerLink id={session.parentId} otherwise="its parent" />
        </span>
      )}
      {session.kind === 'worker' && <BackToCard workerId={session.id} />}
      <span
        title={folder && addressOf(folder)}
        className="ml-auto flex max-w-[30%] shrink-0 items-center gap-1.5 px-2 text-muted"
      >
        {folder?.host ? (
          <Server size={13} role="img" aria-label={`On ${folder.host}`} />
        ) : (
          <Folder size={13} aria-hidden />
        )}
        <span className="truncate">{folder?.name}</span>
      </span>
      <ConnectionChips session={session} className="mr-2" />
      <span title={cost.detail} className="max-w-[30%] shrink-0 truncate pr-1 text-muted">
        {cost.text}
        {cost.shared && <span className="@max-2xl:sr-only"> with subagents</span>}
      </span>
      {!archived && <Actions session={session} />}
    </div>
  );
}
