import type { Digest } from '../../contract/index.ts';
import { call } from '../data/api.ts';
import { createPreference } from '../data/store.ts';
import { deviceName } from '../shell/device-name.ts';
import { show } from './show.ts';
import workerUrl from './worker.ts?worker&url';

/** This browser's channel, once the user has turned notifications on here. */
export const ownChannel = createPreference<string | null>('channel', null);

export const canNotify = 'serviceWorker' in navigator && 'Notification' in window;

/** The worker controls no page, so `navigator.serviceWorker.ready` would never settle. */
async function activeWorker(): Promise<ServiceWorkerRegistration> {
  const registration = await navigator.serviceWorker.register(workerUrl, { type: 'module' });
  const starting = registration.active ? null : (registration.installing ?? registration.waiting);
  if (starting)
    await new Promise((resolve) =>
      starting.addEventListener('statechange', () => /activ|redundant/.test(starting.state) && resolve(null)),
    );
  return registration;
}

export async function showDigest(channelId: string, digest: Digest): Promise<void> {
  if (channelId === ownChannel.get() && Notification.permission === 'granted') await show(await activeWorker(), digest);
}

export async function turnOn(): Promise<void> {
  if ((await Notification.requestPermission()) !== 'granted') {
    throw new Error("This browser blocks notifications from Crewdeck. Allow them in the browser's site settings.");
  }
  await activeWorker();
  ownChannel.set((await call('channel.addBrowser', { name: deviceName() })).id);
}

export async function setPush(id: string, wanted: boolean): Promise<void> {
  const { pushManager } = await activeWorker();
  // One from an earlier data folder is tied to another key.
  await (await pushManager.getSubscription())?.unsubscribe();
  const applicationServerKey = wanted && (await call('channel.pushKey', {})).publicKey;
  const made = applicationServerKey && (await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey }));
  await call('channel.update', { id, subscription: made ? JSON.parse(JSON.stringify(made)) : null });
}
