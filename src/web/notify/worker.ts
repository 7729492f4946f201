import type { Digest } from '../../contract/index.ts';
import { show } from './show.ts';

// The app's types are those of a page, so the few parts of a service worker that this uses are spelt out.
interface Page {
  focus(): Promise<unknown>;
  postMessage(path: string): void;
}
interface Lasting {
  waitUntil(work: Promise<unknown>): void;
}
declare const self: {
  registration: ServiceWorkerRegistration;
  clients: {
    matchAll(options: { type: 'window'; includeUncontrolled: true }): Promise<Page[]>;
    openWindow(url: string): Promise<unknown>;
  };
  skipWaiting(): void;
  addEventListener(type: 'push', listener: (event: Lasting & { data: { json(): Digest } }) => void): void;
  addEventListener(
    type: 'notificationclick',
    listener: (event: Lasting & { notification: Notification }) => void,
  ): void;
};

async function openAt(path: string): Promise<unknown> {
  const [page] = await self.clients.matchAll({ type: 'window', includeUncontrolled: true });
  page?.postMessage(path);
  return page ? page.focus() : self.clients.openWindow(path);
}

self.skipWaiting();
self.addEventListener('push', (event) => event.waitUntil(show(self.registration, event.data.json())));
self.addEventListener('notificationclick', (event) => {
  event.notification.close();
  event.waitUntil(openAt(event.notification.data));
});
