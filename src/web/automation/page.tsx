import { keepPreviousData } from '@tanstack/react-query';
import { useState } from 'react';
import { formatSpend, type Owner } from '../../contract/index.ts';
import { PartNotLoaded } from '../changes/parts.tsx';
import { useOperation } from '../data/api.ts';
import { Button } from '../ui/button.tsx';
import { LimitLine } from '../usage/limit.tsx';
import { Part } from './parts.tsx';

const PAGE = 50;
const MOST = 1000;

/** The latest entries of a list, and what goes below them: the way to more, or why there are none. */
export function useLatest<Name extends 'repeat.history' | 'orchestrator.timeline'>(
  name: Name,
  id: string,
  whenEmpty: string,
) {
  const [limit, setLimit] = useState(PAGE);
  const { data, error, refetch } = useOperation(name, { id, limit } as never, { placeholderData: keepPreviousData });
  const foot = (
    <>
      <PartNotLoaded what="The list" query={{ error, refetch }} />
      {data?.length === 0 && <p className="text-muted">{whenEmpty}</p>}
      {data?.length === limit && limit < MOST && (
        <Button className="self-start" onClick={() => setLimit(Math.min(limit * 3, MOST))}>
          Show earlier
        </Button>
      )}
    </>
  );
  return { entries: data, foot };
}

export function Cost(owner: Owner) {
  const { data, error, refetch } = useOperation('budget.get', owner);
  return (
    <Part title="Cost">
      <PartNotLoaded what="The cost" query={{ error, refetch }} />
      {data && (
        <LimitLine budget={data}>
          <p>{formatSpend(data.total)} in all</p>
        </LimitLine>
      )}
    </Part>
  );
}
