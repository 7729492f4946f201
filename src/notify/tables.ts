import { sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Sealed } from '../connections/index.ts';
import type { Channel, NoticeKind } from '../contract/index.ts';

export interface Address {
  /** A webhook's address, or a browser's push endpoint. */
  url: string;
  pushKeys?: { p256dh: string; auth: string };
}

export const channels = sqliteTable('channels', {
  id: text().primaryKey(),
  name: text().notNull(),
  type: text().$type<Channel['type']>().notNull(),
  kinds: text({ mode: 'json' }).$type<NoticeKind[]>().notNull(),
  /** Null for a browser without a push subscription. */
  address: text().$type<Sealed<Address>>(),
  problem: text(),
  /** The device that a browser's channel belongs to, and ends with. */
  deviceId: text(),
});

export type ChannelRow = typeof channels.$inferSelect;

/** The one key pair with which the hub signs its pushes. */
export const pushIdentity = sqliteTable('push_identity', {
  publicKey: text().primaryKey(),
  privateKey: text().$type<Sealed<string>>().notNull(),
});
