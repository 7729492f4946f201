import AxeBuilder from '@axe-core/playwright';
import { test as base, expect, type Page } from '@playwright/test';
import type { Input } from '../../src/contract/index.ts';
import { serve } from '../support/serve.ts';
import { connectUser } from '../support/user.ts';
import { createWorld } from '../support/world.ts';

export async function startApp(page: Page) {
  const world = await createWorld();
  let hub = await serve(world);
  const app = {
    world,
    /** The same user through the API, to set a scene or check a result. */
    user: await connectUser(hub),
    url: hub.url,
    /** Registers the folder `shop` and a provider `scripted`. */
    async furnish() {
      await app.user.call('folder.add', { path: world.folder });
      await app.user.call('provider.add', { id: 'scripted', kind: 'scripted' });
    },
    agent: async (settings: Partial<Input<'session.create'>> = {}) =>
      (await app.user.call('session.create', { folder: 'shop', provider: 'scripted', ...settings })).id,
    /** Signs a page in and shows the view at `path`. */
    async open(path = '/', on = page) {
      const { url } = await app.user.call('auth.link', {});
      await on.goto(url.replace('/#', `${path}#`));
    },
    stop: () => hub.stop(),
    async restart(signal?: NodeJS.Signals) {
      app.user.close();
      await hub.stop(signal);
      hub = await serve(world, hub.port);
      app.user = await connectUser(hub);
    },
    async close() {
      app.user.close();
      await hub.stop();
      world.dispose();
    },
  };
  return app;
}

export type App = Awaited<ReturnType<typeof startApp>>;

/** Gathers uncaught errors and breaches of the content security policy. */
export function faultsOf(page: Page) {
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(String(error.stack)));
  page.on('console', (message) => message.text().includes('Content Security Policy') && faults.push(message.text()));
  return faults;
}

/** Each test has a built hub of its own, and fails on an uncaught error or a breach of the content security policy. */
export const test = base.extend<{ app: App }>({
  app: async ({ page }, use) => {
    const faults = faultsOf(page);
    const app = await startApp(page);
    await use(app);
    await app.close();
    expect(faults).toEqual([]);
  },
});

export async function violationsOf(page: Page) {
  // Otherwise each run opens a tab of its own, only to reach into frames of other origins.
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  return violations.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.html).join(' | ')}`);
}

export const expectAccessible = async (page: Page) => expect(await violationsOf(page)).toEqual([]);

export { expect };
