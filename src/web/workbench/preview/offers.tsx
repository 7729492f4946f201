import { AppWindow } from 'lucide-react';
import type { Input } from '../../../contract/index.ts';
import { messageOf } from '../../../contract/index.ts';
import { call, queryClient, useOperation } from '../../data/api.ts';
import { type Destination, openView } from '../../shell/navigation.ts';
import { Button } from '../../ui/button.tsx';
import { Menu, MenuItem } from '../../ui/menu.tsx';
import { toast } from '../../ui/toast.tsx';

export const shortAddress = (address: string): string => address.replace(/^http:\/\/|\/$/g, '');

export async function openPreview(input: Input<'preview.add'>, split?: Destination['split']): Promise<void> {
  const { id } = await call('preview.add', input);
  await queryClient.refetchQueries({ queryKey: ['preview.list'] });
  openView({ name: 'preview', id }, split);
}

export const acceptOffer = (
  { folderId, address }: { folderId: string; address: string },
  split?: Destination['split'],
) =>
  openPreview({ folder: folderId, address }, split).catch((error: unknown) =>
    toast(messageOf(error), { tone: 'danger' }),
  );

/** Offers what a terminal or task has printed, to open beside it. */
export function OfferButtons({ sourceId }: { sourceId: string }) {
  const offers = useOperation('preview.offers', {}).data?.filter((offer) => offer.sourceId === sourceId) ?? [];
  const [first, second] = offers;
  if (!first) return null;
  if (!second) {
    return (
      <Button
        variant="quiet"
        icon={AppWindow}
        title={first.address}
        className="!text-accent"
        onClick={() => acceptOffer(first, 'right')}
      >
        Preview :{new URL(first.address).port || 80}
      </Button>
    );
  }
  const trigger = (
    <Button variant="quiet" icon={AppWindow} className="!text-accent">
      Preview…
    </Button>
  );
  return (
    <Menu trigger={trigger}>
      {offers.map((offer) => (
        <MenuItem key={offer.address} onClick={() => acceptOffer(offer, 'right')}>
          <span className="truncate">{shortAddress(offer.address)}</span>
        </MenuItem>
      ))}
    </Menu>
  );
}
