import { useState } from 'react';
import {
  type Budget,
  DEFAULT_LIMIT,
  describeUse,
  formatLimit,
  formatTokens,
  type Owner,
  parseAmount,
  UNPRICED_USD_PER_MILLION,
} from '../../contract/index.ts';
import { PartNotLoaded } from '../changes/parts.tsx';
import { call, useOperation } from '../data/api.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Field, FormDialog } from '../ui/form.tsx';
import { Segmented } from '../ui/segmented.tsx';

const PERIODS = [
  { value: 'day', name: 'Per day' },
  { value: 'total', name: 'In all' },
] as const;

const covers = {
  day: 'Counts all that every agent spends in a day.',
  session: 'Counts this session with its subagents and, if it leads a team, its teammates.',
  project: 'Counts its workers and their subagents.',
  orchestrator: 'Counts its brain and the sessions of its team.',
  repeat: 'Counts its runs with their subagents and teammates.',
};

function amountOf(text: string, problem: string): number | null {
  if (!text.trim()) return null;
  const amount = parseAmount(text);
  if (Number.isNaN(amount)) throw new Error(problem);
  return amount;
}

/** The short form, where that loses nothing. */
function typedTokens(count: number | null): string {
  if (count === null) return '';
  return parseAmount(formatTokens(count)) === count ? formatTokens(count) : String(count);
}

function Form({ budget, onClose }: { budget: Budget; onClose(): void }) {
  const { scope, id, name, limit } = budget;
  const [usd, setUsd] = useState(String(limit.usd ?? ''));
  const [tokens, setTokens] = useState(typedTokens(limit.tokens));
  const [per, setPer] = useState(limit.per);
  const save = async () =>
    call('budget.set', {
      scope,
      id,
      per,
      usd: amountOf(usd, 'Dollars: type an amount such as 25 or 7.50.'),
      tokens: amountOf(tokens, 'Tokens: type a number such as 500k or 20M.'),
    });
  function fillDefault() {
    setUsd(String(DEFAULT_LIMIT.usd));
    setTokens(typedTokens(DEFAULT_LIMIT.tokens));
    setPer(DEFAULT_LIMIT.per);
  }
  return (
    <FormDialog title={`Limit for ${name}`} action="Save" onSubmit={save} onClose={onClose}>
      <p className="text-muted">
        {covers[scope]} {describeUse(budget)}.
      </p>
      <div className="flex gap-3">
        <Field label="Dollars">
          <input
            inputMode="decimal"
            onFocus={({ target }) => target.select()}
            placeholder="No limit"
            value={usd}
            onChange={({ target }) => setUsd(target.value)}
          />
        </Field>
        <Field label="Tokens">
          <input placeholder="No limit" value={tokens} onChange={({ target }) => setTokens(target.value)} />
        </Field>
      </div>
      {scope !== 'day' && (
        <div className="flex items-center justify-between gap-3 whitespace-nowrap">
          <Segmented<typeof per> label="Period" value={per} options={PERIODS} onChange={setPer} />
          {scope !== 'session' && (
            <Button variant="quiet" title={formatLimit(DEFAULT_LIMIT)} onClick={fillDefault}>
              Fill in the default
            </Button>
          )}
        </div>
      )}
      <p className="text-muted text-xs">
        Work waits when either amount is reached. Without a token limit, tokens with no known price count as $
        {UNPRICED_USD_PER_MILLION} a million.
      </p>
    </FormDialog>
  );
}

export default function LimitDialog({ scope, id, onClose }: Owner & { onClose(): void }) {
  const query = useOperation('budget.get', { scope, id }, { gcTime: 0 });
  if (query.data) return <Form budget={query.data} onClose={onClose} />;
  return (
    query.errorUpdateCount > 0 && (
      <Dialog title="Spending limit" onClose={onClose}>
        <PartNotLoaded what="The limit" query={query} />
      </Dialog>
    )
  );
}
