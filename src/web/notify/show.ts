import type { Digest } from '../../contract/index.ts';

export const show = (registration: ServiceWorkerRegistration, { id, title, body, path }: Digest): Promise<void> =>
  registration.showNotification(title, { body, tag: id, data: path });
