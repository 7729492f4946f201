import { useInfiniteQuery } from '@tanstack/react-query';
import { useEffect } from 'react';
import { PartNotLoaded } from '../changes/parts.tsx';
import { call } from '../data/api.ts';
import { formatMoment } from '../sessions/age.ts';
import { LongText } from '../transcript/long-text.tsx';
import { Button } from '../ui/button.tsx';
import { cx } from '../ui/classes.ts';
import { Dialog } from '../ui/dialog.tsx';
import { useScene } from './hooks.ts';
import { relayNames } from './looks.ts';
import type { Link } from './scene.ts';

const PAGE = 50;
const fates = { held: 'Held in the inbox', dropped: 'Dropped' };

/** The messages between a link's two ends, either way. */
export default function RelaysDialog({ link, onClose }: { link: Link; onClose(): void }) {
  const { names, linksOf } = useScene();
  const between = { sessionId: link.from, peer: link.to };
  const { data, error, refetch, hasNextPage, fetchNextPage } = useInfiniteQuery({
    queryKey: ['relay.list', between],
    queryFn: ({ pageParam }) => call('relay.list', { ...between, before: pageParam, limit: PAGE }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => (page.length === PAGE ? page[0]?.id : undefined),
    gcTime: 0,
  });
  const latest = linksOf
    .get(link.from)
    ?.flatMap(({ from, to, relayId }) => (from === link.to || to === link.to ? relayId : []))
    .join();
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new relay is the reason to fetch
  useEffect(() => void refetch(), [latest, refetch]);
  const relays = data?.pages.toReversed().flat();
  const [from, to] = [names.get(link.from), names.get(link.to)];

  return (
    <Dialog title={`Between ${from} and ${to}`} wide onClose={onClose}>
      <div className="flex flex-col gap-2">
        {link.kind === 'ref' && (
          <p className="text-muted">
            {from} has read the chat of {to} {link.count === 1 ? 'once' : `${link.count} times`}.
          </p>
        )}
        {hasNextPage && <Button onClick={() => fetchNextPage()}>Show earlier messages</Button>}
        {relays?.length === 0 && <p className="text-muted">They have sent each other no message.</p>}
        <ol aria-label="Messages" className="flex flex-col gap-2 empty:hidden">
          {relays?.map((relay) => (
            <li
              key={relay.id}
              className={cx('rounded-lg border px-3 py-2', relay.from === link.from ? 'mr-8' : 'ml-8 bg-sunken')}
            >
              <p className="flex flex-wrap gap-x-2 text-muted text-xs leading-5">
                <span className="font-medium text-ink">
                  {relayNames[relay.kind]} {relay.kind === 'notice' ? 'about' : 'from'} {names.get(relay.from)}
                </span>
                {relay.status !== 'sent' && <span className="text-warn">{fates[relay.status]}</span>}
                <time className="ml-auto">{formatMoment(relay.at)}</time>
              </p>
              <LongText text={relay.text} />
            </li>
          ))}
        </ol>
        <PartNotLoaded what="The messages" query={{ error, refetch }} />
      </div>
    </Dialog>
  );
}
