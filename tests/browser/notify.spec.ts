import { expect, expectAccessible, test } from './fixtures.ts';

test('a browser that has opted in is notified, in a tab or by push, and a click opens the right place', async ({
  app,
  page,
  context,
}) => {
  await app.furnish();
  await context.grantPermissions(['notifications']);
  const devtools = await context.newCDPSession(page);
  const registered = new Promise((resolve) =>
    devtools.on(
      'ServiceWorker.workerRegistrationUpdated',
      ({ registrations: [first] }) => first && resolve(first.registrationId),
    ),
  );
  await app.open('/settings');
  await devtools.send('ServiceWorker.enable');
  const section = page.getByRole('region', { name: 'Notifications' });
  const [worker] = await Promise.all([
    context.waitForEvent('serviceworker'),
    section.getByRole('button', { name: 'Turn on' }).click(),
  ]);
  await expect(section.getByText('Browser, while a tab is open')).toBeVisible();
  /** Chromium loses a notification that is listed while it is being shown, so this lists them only after `cause` has shown one. */
  async function shownIn(scope, cause) {
    await scope.evaluate(() => {
      const { prototype } = ServiceWorkerRegistration;
      const { showNotification } = prototype;
      globalThis.shown = new Promise((resolve) => {
        prototype.showNotification = function (...args) {
          return showNotification.apply(this, args).then(resolve);
        };
      });
    });
    await cause();
    await scope.evaluate(() => globalThis.shown);
    return worker.evaluate(async () =>
      (await registration.getNotifications()).map(({ title, body }) => `${title}: ${body}`),
    );
  }

  const id = await app.agent({ title: 'api' });
  const fail = () => app.user.send(id, [{ fail: 'The key was refused.' }]);
  expect(await shownIn(page, fail)).toEqual(['api failed: The key was refused.']);
  await worker.evaluate(async () => {
    const [notification] = await registration.getNotifications();
    // A test's click brings no user gesture, which focusing a window needs.
    dispatchEvent(
      Object.assign(new Event('notificationclick'), { notification, waitUntil: (work) => work.catch(() => {}) }),
    );
  });
  await expect(page).toHaveURL(`${app.url}/sessions/${id}`);

  const data = JSON.stringify({ id: 'd', title: 'By push', body: 'With no tab', path: '/' });
  const registrationId = await registered;
  const push = () => devtools.send('ServiceWorker.deliverPushMessage', { origin: app.url, registrationId, data });
  expect(await shownIn(worker, push)).toContain('By push: With no tab');
});

test('a webhook is added, given its events, tested and removed', async ({ app, page }) => {
  await app.open('/settings');
  const section = page.getByRole('region', { name: 'Notifications' });
  await section.getByRole('button', { name: 'Add webhook' }).click();
  // The hub itself refuses a caller without a credential, which makes it a webhook that fails.
  await page.getByLabel('URL').fill(` ${app.url}/api/ntfy `);
  await expect(page.getByLabel('Format')).toHaveValue('ntfy');
  await page.getByRole('button', { name: 'Add', exact: true }).click();
  await section.getByRole('button', { name: /^Events for 127/ }).click();
  await page.getByRole('menuitemcheckbox', { name: 'Finished turns' }).click();
  await page.keyboard.press('Escape');
  await expect(section.getByText('7 of 7 events')).toBeVisible();
  await section.getByRole('button', { name: /^Test 127/ }).click();
  await expect(section.getByText('answered 401')).toBeVisible();
  await expectAccessible(page);
  await section.getByRole('button', { name: /^Remove 127/ }).click();
  await page.getByRole('button', { name: 'Remove', exact: true }).click();
  await expect.poll(() => app.user.call('channel.list', {})).toEqual([]);
});
