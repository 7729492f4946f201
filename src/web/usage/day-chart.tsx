import { formatSpend, formatTokens, type UsageGroup } from '../../contract/index.ts';
import { amountOf, Figures, type Measure } from './figures.tsx';

const dayFormat = new Intl.DateTimeFormat([], { month: 'short', day: 'numeric', timeZone: 'UTC' });
const shortDay = (day: UsageGroup | undefined) => day && dayFormat.format(Date.parse(day.name));

/** The next round number. */
function ceiling(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([1, 2, 3, 4, 6, 8].find((step) => step * unit >= value) ?? 10);
}

export function DayChart({ days, measure }: { days: UsageGroup[]; measure: Measure }) {
  const byCost = measure === 'cost';
  const top = ceiling(Math.max(byCost ? 0.02 : 2, ...days.map((day) => amountOf(day, measure))));
  const label = (value: number) =>
    byCost ? `$${value.toFixed(Number.isInteger(value) ? 0 : 2)}` : formatTokens(value);
  const slot = 100 / days.length;
  const width = Math.min(slot * 0.7, 6);
  // Dates are counted back from the last day, in whole weeks where there are many.
  const step = days.length > 14 ? 7 * Math.ceil(days.length / 49) : Math.ceil(days.length / 7);
  const used = days.filter(({ tokens, costUsd }) => tokens || costUsd);
  return (
    <div className="flex flex-col gap-2">
      <div className="grid grid-cols-[auto_1fr] gap-x-2 gap-y-3 pt-2 text-muted text-xs">
        <div aria-hidden className="-my-2 flex min-w-8 flex-col justify-between text-right">
          <span>{label(top)}</span>
          <span>{label(top / 2)}</span>
          <span>{label(0)}</span>
        </div>
        <svg role="img" aria-label={`${byCost ? 'Cost' : 'Tokens'} by day`} className="h-40 w-full overflow-visible">
          {['0', '50%', '100%'].map((y) => (
            <line key={y} x2="100%" y1={y} y2={y} className="stroke-line" shapeRendering="crispEdges" />
          ))}
          {days.map((day, index) => {
            if (!day.tokens && !day.costUsd) return null;
            const amount = amountOf(day, measure);
            const height = amount && Math.max((amount / top) * 100, 1);
            const middle = slot * (index + 0.5);
            return (
              <g key={day.name} className="group">
                <title>{`${shortDay(day)}: ${formatSpend(day)} (${formatTokens(day.tokens)} tokens in all)`}</title>
                <rect
                  x={`${slot * index}%`}
                  width={`${slot}%`}
                  height="100%"
                  className="fill-transparent group-hover:fill-hover"
                />
                <rect
                  x={`${middle - width / 2}%`}
                  y={`${100 - height}%`}
                  width={`${width}%`}
                  height={`${height}%`}
                  rx={2}
                  className="fill-accent-fill"
                />
                {byCost && day.unpricedTokens > 0 && (
                  <circle cx={`${middle}%`} cy={`${96 - height}%`} r={2.5} className="fill-surface stroke-muted" />
                )}
              </g>
            );
          })}
        </svg>
        <svg aria-hidden className="col-start-2 -mt-1.5 h-4 w-full overflow-visible fill-muted">
          {days.map((day, index) => {
            const fromEnd = days.length - 1 - index;
            if (fromEnd % step) return null;
            return (
              <text
                key={day.name}
                x={`${slot * (index + 0.5)}%`}
                y="75%"
                textAnchor={fromEnd === 0 && step > 1 ? 'end' : 'middle'}
                className={fromEnd % (2 * step) ? '@max-2xl:hidden' : undefined}
              >
                {shortDay(day)}
              </text>
            );
          })}
        </svg>
        {byCost && used.some(({ unpricedTokens }) => unpricedTokens) && (
          <span className="col-start-2 -mt-1.5 flex items-center justify-end gap-1.5">
            <span className="size-1.5 rounded-full border border-muted" />
            has tokens of unknown price
          </span>
        )}
      </div>
      <details>
        <summary className="w-fit cursor-pointer rounded-sm py-1 text-muted text-xs hover:text-ink">
          Figures by day
        </summary>
        <Figures heading="Day" groups={used.toReversed()} measure={measure} />
      </details>
    </div>
  );
}
