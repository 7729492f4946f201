import { keepPreviousData } from '@tanstack/react-query';
import { ChartColumn, Download } from 'lucide-react';
import { useState } from 'react';
import { formatSpend, formatTokens, Refusal, type UsageReport } from '../../contract/index.ts';
import { PartNotLoaded } from '../changes/parts.tsx';
import { act, useOperation } from '../data/api.ts';
import { Section } from '../settings/section.tsx';
import { Button } from '../ui/button.tsx';
import { cx, fieldClass } from '../ui/classes.ts';
import { saveFile } from '../ui/download.ts';
import { Empty } from '../ui/empty.tsx';
import { Problem } from '../ui/form.tsx';
import { Segmented } from '../ui/segmented.tsx';
import { DayChart } from './day-chart.tsx';
import { Figures, type Measure } from './figures.tsx';

const MEASURES = [
  { value: 'cost', name: 'Cost' },
  { value: 'tokens', name: 'Tokens' },
] as const;
const SPANS = ['7', '30', '90'].map((value) => ({ value, name: `${value} days` }));

type Range = { from?: string; to?: string; days?: number };

async function exportCsv({ from, to }: UsageReport): Promise<void> {
  const exported = await act('usage.export', { from, to });
  // Without the byte order mark, Excel does not read it as UTF-8.
  if (exported) saveFile(`crewdeck-usage-${from}-${to}.csv`, `\ufeff${exported.csv}`);
}

function Charts({ report, measure }: { report: UsageReport; measure: Measure }) {
  const { total, days, models, folders, projects } = report;
  if (models.length === 0) {
    return (
      <Empty icon={ChartColumn} title="Nothing was spent in these days">
        Choose other days, or give an agent some work.
      </Empty>
    );
  }
  return (
    <div className="flex flex-col gap-4 rounded-lg border p-3 pb-1.5">
      <p className="flex flex-wrap items-baseline gap-x-3 text-muted">
        <span className="font-semibold text-base text-ink">
          {total.costUsd === null ? 'Price unknown' : formatSpend({ ...total, unpricedTokens: 0 })}
        </span>
        {formatTokens(total.tokens)} tokens
        {total.costUsd !== null &&
          total.unpricedTokens > 0 &&
          `, ${formatTokens(total.unpricedTokens)} of unknown price`}
      </p>
      <DayChart days={days} measure={measure} />
      <Figures heading="Model" groups={models} measure={measure} />
      <Figures heading="Folder" groups={folders} measure={measure} />
      {projects.length > 0 && <Figures heading="Project" groups={projects} measure={measure} />}
    </div>
  );
}

export function Spending() {
  const [range, setRange] = useState<Range>({ days: 30 });
  const [chosen, setMeasure] = useState<Measure>();
  // A date that is half typed is empty, and counts as not given.
  const asked = { days: range.days, from: range.from || undefined, to: range.to || undefined };
  const { data: report, error, refetch } = useOperation('usage.report', asked, { placeholderData: keepPreviousData });
  const isRefusedRange = error instanceof Refusal && error.code === 'invalid';
  const measure = chosen ?? (report?.total.costUsd === null ? 'tokens' : 'cost');
  const dates = { from: range.from ?? report?.from ?? '', to: range.to ?? report?.to ?? '' };
  return (
    <Section
      title="Spending"
      about="At list prices. A subscription is not billed by them."
      action={
        <Button icon={Download} disabled={!report} onClick={() => report && exportCsv(report)}>
          Export CSV
        </Button>
      }
    >
      <div className="flex flex-wrap items-center gap-2 whitespace-nowrap">
        <Segmented
          label="Range"
          value={String(range.days)}
          options={SPANS}
          onChange={(days) => setRange({ days: Number(days) })}
        />
        <div className="flex @max-2xl:order-last @max-2xl:w-full items-center gap-2">
          {(['from', 'to'] as const).map((end) => (
            <input
              key={end}
              type="date"
              aria-label={end === 'from' ? 'From' : 'To'}
              value={dates[end]}
              onChange={({ target }) => setRange({ ...dates, [end]: target.value })}
              className={cx(fieldClass, 'min-w-0 flex-1')}
            />
          ))}
        </div>
        <div className="ml-auto">
          <Segmented<Measure> label="Measure" value={measure} options={MEASURES} onChange={setMeasure} />
        </div>
      </div>
      {isRefusedRange ? (
        <Problem text={error.message.replace(/^from:/, 'First day:')} />
      ) : (
        <PartNotLoaded what="The spending" query={{ error, refetch }} />
      )}
      {report && <Charts report={report} measure={measure} />}
    </Section>
  );
}
