import { formatRateWindow, levelOf, scopeNames } from '../../contract/index.ts';
import { PartNotLoaded } from '../changes/parts.tsx';
import { useOperation } from '../data/api.ts';
import { Row, Rows, Section } from '../settings/section.tsx';
import { Gauge } from './gauge.tsx';
import { LimitLine } from './limit.tsx';

export function Limits() {
  const { data, error, refetch } = useOperation('budget.list', {});
  return (
    <Section title="Limits" about="At a limit, work waits at its next step. Limit a session from the menu in its chat.">
      <PartNotLoaded what="The limits" query={{ error, refetch }} />
      {data && (
        <Rows>
          {data.map((budget) => (
            <li key={`${budget.scope}:${budget.id}`} className="py-2 pr-2 pl-3">
              <LimitLine budget={budget}>
                <p className="font-medium">
                  {budget.name} <span className="ml-1 font-normal text-muted text-xs">{scopeNames[budget.scope]}</span>
                </p>
              </LimitLine>
            </li>
          ))}
        </Rows>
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
            return (
              <Row key={`${providerId}:${name}`} title={`${providerId} · ${name}`} detail={formatRateWindow(window)}>
                {usedPercent !== null && <Gauge share={usedPercent / 100} level={levelOf(usedPercent / 100)} />}
                <span className="@lg:w-8" />
              </Row>
            );
          })}
        </Rows>
      )}
    </Section>
  );
}
