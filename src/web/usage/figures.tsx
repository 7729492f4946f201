import { formatSpend, formatTokens, type Spend, type UsageGroup } from '../../contract/index.ts';
import { Bar } from './gauge.tsx';

export type Measure = 'cost' | 'tokens';

export const amountOf = (spend: Spend, measure: Measure): number =>
  measure === 'cost' ? (spend.costUsd ?? 0) : spend.tokens;

function Cost({ spend }: { spend: Spend }) {
  if (spend.costUsd === null) return <span className="text-muted">price unknown</span>;
  return (
    <span title={formatSpend(spend)}>
      {formatSpend({ ...spend, unpricedTokens: 0 })}
      {spend.unpricedTokens > 0 && <span className="text-muted"> + unknown</span>}
    </span>
  );
}

/** A table of figures in which each row has a bar. */
export function Figures({ heading, groups, measure }: { heading: string; groups: UsageGroup[]; measure: Measure }) {
  const largest = Math.max(...groups.map((group) => amountOf(group, measure))) || 1;
  return (
    <table aria-label={`By ${heading.toLowerCase()}`} className="w-full table-fixed">
      <thead>
        <tr className="h-7 border-b text-right text-muted text-xs *:font-medium">
          <th className="text-left">{heading}</th>
          <th className="w-36 @lg:w-40">Cost</th>
          <th className="w-16">Tokens</th>
        </tr>
      </thead>
      <tbody>
        {groups.map((group) => (
          <tr key={group.name} className="border-b text-right *:py-1.5 last:border-0">
            <th scope="row" className="text-left font-normal">
              <div className="grid @lg:grid-cols-2 items-center gap-x-4 gap-y-1">
                <span title={group.name} className="truncate">
                  {group.name}
                </span>
                <Bar share={amountOf(group, measure) / largest} />
              </div>
            </th>
            <td>
              <Cost spend={group} />
            </td>
            <td title={group.tokens.toLocaleString()}>{formatTokens(group.tokens)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
