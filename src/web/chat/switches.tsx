import { ChevronDown } from 'lucide-react';
import type { ReactNode } from 'react';
import { type ContextUse, formatTokens, type Input, type Session } from '../../contract/index.ts';
import { offered, useAbilities } from '../data/abilities.ts';
import { act, useOperation } from '../data/api.ts';
import { Button } from '../ui/button.tsx';
import { cx } from '../ui/classes.ts';
import { Menu, MenuChoice, MenuItem, MenuSeparator } from '../ui/menu.tsx';
import { approvalsFor, modeChoices } from '../ui/rights.ts';

/** From this share of the context on, the meter warns that compaction is near. */
const NEARLY_FULL = 0.8;

const update = ({ id }: Session, changes: Omit<Input<'session.update'>, 'id'>) =>
  act('session.update', { id, ...changes });

function Switch({ label, value, children }: { label: string; value: string; children: ReactNode }) {
  const trigger = (
    <Button variant="quiet" aria-label={`${label}: ${value}`} className="min-w-0 shrink! gap-1! px-1.5! font-normal">
      <span className="truncate normal-nums">{value}</span>
      <ChevronDown size={12} aria-hidden className="@max-md:hidden" />
    </Button>
  );
  return (
    <Menu align="start" trigger={trigger}>
      {children}
    </Menu>
  );
}

/** Listing models can start the provider's program, so this is rendered only in the open menu. */
function ModelChoices({ session }: { session: Session }) {
  const { data: models, error } = useOperation('provider.models', { id: session.providerId });
  if (!models) return <MenuItem disabled>{error?.message ?? 'Loading models…'}</MenuItem>;
  const { model, effort } = session;
  const current = model === null ? models.find(({ isDefault }) => isDefault) : models.find(({ id }) => id === model);
  const listed = models.map(({ id, name, description }) => ({ value: id, name, hint: description }));
  const unlisted = model !== null && !current ? [{ value: model, name: model }] : [];
  const efforts = current?.efforts.map((value) => ({ value, name: value })) ?? [];
  return (
    <>
      <MenuChoice<string | null>
        label="Model"
        value={model}
        options={[
          { value: null, name: 'Default', hint: "Whatever the agent's own settings choose" },
          ...listed,
          ...unlisted,
        ]}
        onChange={(value) => update(session, { model: value })}
      />
      {efforts.length > 0 && (
        <>
          <MenuSeparator />
          <MenuChoice<string | null>
            label="Reasoning effort"
            value={effort}
            options={[{ value: null, name: 'default' }, ...efforts]}
            onChange={(value) => update(session, { effort: value })}
          />
        </>
      )}
    </>
  );
}

function ContextMeter({ used, max }: ContextUse) {
  if (!max) return <span className="ml-auto shrink-0 px-1.5 text-muted text-xs">{formatTokens(used)} in context</span>;
  const share = Math.min(used / max, 1);
  const percent = Math.round(share * 100);
  const text = `${formatTokens(used)} of ${formatTokens(max)} tokens`;
  return (
    // biome-ignore lint/a11y/useSemanticElements: a meter element cannot be drawn as a ring
    <span
      role="meter"
      aria-label="Context"
      aria-valuenow={percent}
      aria-valuetext={text}
      title={`Context: ${text}`}
      className={cx(
        'ml-auto flex shrink-0 items-center gap-1 px-1.5 text-xs',
        share < NEARLY_FULL ? 'text-muted' : 'text-warn',
      )}
    >
      <svg aria-hidden="true" viewBox="0 0 16 16" className="-rotate-90 size-3.5 fill-none stroke-[2.5]">
        <circle cx={8} cy={8} r={6} className="stroke-line-strong" />
        <circle cx={8} cy={8} r={6} pathLength={1} strokeDasharray={`${share} 1`} className="stroke-current" />
      </svg>
      {percent}%<span className="@max-2xl:hidden"> of context</span>
    </span>
  );
}

export function Switches({ session }: { session: Session }) {
  const { providerId, model, reportedModel, effort, mode, approval, context } = session;
  const abilities = useAbilities(providerId);
  const modelName = [providerId, model ?? reportedModel].filter(Boolean).join('/');
  return (
    <>
      <div className="shrink-0">
        <Switch label="Mode" value={`${mode} · ${approval}`}>
          <MenuChoice
            label="Mode"
            value={mode}
            options={offered(modeChoices, abilities.modes)}
            onChange={(value) => update(session, { mode: value })}
          />
          <MenuSeparator />
          <MenuChoice
            label="Approval"
            value={approval}
            options={approvalsFor(abilities)}
            onChange={(value) => update(session, { approval: value })}
          />
        </Switch>
      </div>
      <Switch label="Model" value={effort ? `${modelName} · ${effort}` : modelName}>
        <ModelChoices session={session} />
      </Switch>
      {context && <ContextMeter {...context} />}
    </>
  );
}
