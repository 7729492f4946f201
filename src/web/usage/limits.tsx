import { useState } from 'react';
import { formatRateWindow, levelOf, scopeNames } from '../../contract/index.ts';
import { PartNotLoaded } from '../changes/parts.tsx';
import { useOperation } from '../data/api.ts';
import { Row, Rows, Section } from '../settings/section.tsx';
import { Button } from '../ui/button.tsx';
import { Gauge } from './gauge.tsx';
import { LimitLine } from './limit.tsx';

/** Every project and schedule has a limit, and so many would push the spending out of sight. */
const FIRST = 6;

export function Limits() {
  const { data, error, refetch } = useOperation('budget.list', {});
  const [all, setAll] = useState(false);
  const shown = data?.filter(({ level }, index) => all || index < FIRST || level !== 'ok') ?? [];
  return (
    <Section title="Limits" about="At a limit, work waits at its next step. Limit a session from the menu in its chat.">
      <PartNotLoaded what="The limits" query={{ error, refetch }} />
      {data && (
        <Rows>
          {shown.map((budget) => (
            <li key={`${budget.scope}:${budget.id}`} className="py-2 pr-2 pl-3">
              <LimitLine budget={budget}>
                <p className="flex items-baseline gap-2 font-medium">
                  <span title={budget.name} className="truncate">
                    {budget.name}
                  </span>{' '}
                  <span className="shrink-0 font-normal text-muted text-xs">{scopeNames[budget.scope]}</span>
                </p>
              </LimitLine>
            </li>
          ))}
        </Rows>
      )}
      {data && data.length > FIRST && (all || shown.length < data.length) && (
        <Button variant="quiet" className="self-start" aria-expanded={all} onClick={() => setAll(!all)}>
          {all ? 'Show fewer' : `Show all ${data.length}`}
        </Button>
      )}
    </Section>
  );
}

export function RateWindows() {
  const { data, error, refetch } = useOperation('usage.windows', {});
  return (
    <Section title="Provider rate limits" about="Your accounts' own allowances, which count use outside Crewdeck too.">
      <PartNotLoaded what="The rate limits" query={{ error, refetch }} />
      {data && (
        <Rows
          empty={data.length === 0 && 'None reported. Claude and Codex report them during a turn on a subscription.'}
        >
          {data.map((window) => {
            const { providerId, name, usedPercent } = window;
            const times = formatRateWindow(window)
              .split(' · ')
              .map((time) => <span key={time}>{time}</span>);
            return (
              <Row
                key={`${providerId}:${name}`}
                title={`${providerId} · ${name}`}
                detail={<div className="flex flex-wrap gap-x-3">{times}</div>}
              >
                {usedPercent === null ? (
                  <span className="text-muted text-xs">Use unknown</span>
                ) : (
                  <Gauge share={usedPercent / 100} level={levelOf(usedPercent / 100)} />
                )}
                <span className="@lg:w-8" />
              </Row>
            );
          })}
        </Rows>
      )}
    </Section>
  );
}
