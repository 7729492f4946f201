import * as z from 'zod';
import { id, mutation, name, query } from './define.ts';
import { type Channel, noticeKinds, webhookFormats } from './notice.ts';

const url = z
  .string()
  .trim()
  .max(4096)
  .pipe(z.url({ protocol: /^https?$/, error: 'must be a URL that starts with https:// or http://' }));
const kinds = z.array(z.enum(noticeKinds)).max(noticeKinds.length);
const usualKinds = kinds.default(noticeKinds.filter((kind) => kind !== 'turn'));
const key = z.string().regex(/^[\w-]{16,200}={0,2}$/, 'must be a key in base64url');

export const notifyOperations = {
  'channel.list': query<Channel[]>('List the places that notifications go to')({}),
  'channel.addWebhook': mutation<Channel>('Post notifications to a URL')({
    url,
    format: z.enum(webhookFormats).default('json'),
    kinds: usualKinds,
  }),
  'channel.addBrowser': mutation<Channel>('Show notifications in a browser that has a tab open')({
    name,
    kinds: usualKinds,
  }),
  'channel.update': mutation<Channel>(
    "Choose what a channel is told of, or set or drop a browser's Web Push subscription",
  )({
    id,
    kinds: kinds.optional(),
    subscription: z.object({ endpoint: url, keys: z.object({ p256dh: key, auth: key }) }).nullish(),
  }),
  'channel.test': mutation<null>('Send a test notification, and say why if it fails')({ id }),
  'channel.remove': mutation<null>('Stop notifying a channel')({ id }),
  'channel.pushKey': mutation<{ publicKey: string }>("Read the hub's Web Push key, which is made on first use")({}),
};
