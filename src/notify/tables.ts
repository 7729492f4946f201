import { sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Channel, NoticeKind } from '../contract/index.ts';

export const channels = sqliteTable('channels', {
  id: text().primaryKey(),
  name: text().notNull(),
  type: text().$type<Channel['type']>().notNull(),
  kinds: text({ mode: 'json' }).$type<NoticeKind[]>().notNull(),
  /** A webhook's address, or a browser's push endpoint. */
  url: text(),
  pushKeys: text({ mode: 'json' }).$type<{ p256dh: string; auth: string }>(),
  problem: text(),
  /** The device that a browser's channel belongs to, and ends with. */
  deviceId: text(),
});

export type ChannelRow = typeof channels.$inferSelect;

/** The one key pair with which the hub signs its pushes. */
export const pushIdentity = sqliteTable('push_identity', {
  publicKey: text().primaryKey(),
  privateKey: text().notNull(),
});
