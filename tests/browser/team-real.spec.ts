import { heldReply } from '../fake-model/index.ts';
import { button, cardOf, inboxOf } from './board-parts.ts';
import { openChat } from './chat-support.ts';
import { expect, test } from './fixtures.ts';
import { drawnLinks, nodeOf, showAs } from './team-parts.ts';

const create = (title: string, provider: string) => ({ crewdeck: 'agent_create', input: { title, provider } });
const send = (targetChatId: string, message: string) => ({ crewdeck: 'agent_send', input: { targetChatId, message } });
/** A relay as its receiver's request has it, behind a fence. The sender's requests hold the bare words too. */
const relayed = (message: string) => `\`\\n${message}`;

test('a Claude lead fans out to Claude and Codex, has the work verified, and the links outlive a restart', async ({
  app,
  page,
}) => {
  const { model } = app.world;
  const idOf = (title: string) =>
    app.user.until(() => app.user.board().sessions.find((one) => one.title === title)?.id);
  await app.furnish();
  const lead = await app.agent({ title: 'lead', provider: 'claude' });
  /** A reply whose calls are made up once the teammate that they name exists. */
  function sending(...messages: [title: string, message: string][]) {
    const calls = [];
    async function* say() {
      for (const [title, message] of messages) calls.push(send(await idOf(title), message));
      yield 'Handing it over.';
    }
    return { say: say(), calls };
  }
  const [api, web] = [heldReply('Building the route.'), heldReply('Building the form.')];
  model.on(
    'Add coupons',
    { calls: [create('api', 'claude'), create('web', 'codex')] },
    sending(['api', 'job-route'], ['web', 'job-form']),
    { say: 'Both are at work.' },
  );
  model.on(relayed('job-route'), { say: api.say, calls: [send(lead, 'route-built')] }, { say: 'Reported.' });
  model.on(relayed('job-form'), { say: web.say, calls: [send(lead, 'form-built')] }, { say: 'Reported.' });
  model.on(relayed('route-built'), { say: 'One report is in.' });
  model.on(relayed('form-built'), { calls: [create('verifier', 'claude')] }, sending(['verifier', 'job-verify']), {
    say: 'Being verified.',
  });
  model.on(relayed('job-verify'), { calls: [send(lead, 'all-verified')] }, { say: 'Reported.' });
  model.on(relayed('all-verified'), { say: 'Coupons are in, and verified.' });

  await app.open();
  await button(cardOf(page, 'lead'), 'lead').click();
  await cardOf(page, 'lead').getByRole('textbox').fill('Add coupons');
  await page.keyboard.press('Enter');
  await button(cardOf(page, 'lead'), 'lead').click();
  await expect(cardOf(page, 'api')).toContainText('Building the route.');
  await expect(cardOf(page, 'web')).toContainText('Building the form.');
  await expect(cardOf(page, 'web')).toContainText('codex');
  await expect(cardOf(page, 'lead')).toContainText('Waiting for api and web');
  api.release();
  await expect(cardOf(page, 'lead')).toContainText('One report is in.');
  await expect(cardOf(page, 'lead')).toContainText('Waiting for web');
  web.release();
  await expect(cardOf(page, 'lead')).toContainText('Coupons are in, and verified.');
  await app.user.until(() => app.user.board().sessions.every(({ state }) => state === 'idle'));

  const mates = ['api', 'web', 'verifier'];
  const links = mates.flatMap((mate) => [`pipe from lead to ${mate}`, `pipe from ${mate} to lead`]).sort();
  async function expectPicture() {
    await showAs(page, 'List');
    await expect(cardOf(page, 'lead').getByRole('group', { name: 'pipe' })).toHaveText('pipe: api, web, verifier');
    await expect.poll(() => drawnLinks(page)).toEqual(links);
    await showAs(page, 'Graph');
    for (const title of ['lead', ...mates]) await expect(nodeOf(page, title)).toHaveAccessibleName(`${title}: Done`);
    await expect.poll(() => drawnLinks(page)).toEqual(links);
    await expect(page.getByText('lead → web → lead → verifier → lead')).toBeVisible();
    const [first, ...rest] = await Promise.all(['lead', ...mates].map((title) => nodeOf(page, title).boundingBox()));
    expect(rest.map(({ x }) => x)).toEqual(mates.map(() => rest[0].x));
    expect(first.x).toBeLessThan(rest[0].x);
  }
  await expectPicture();
  await app.restart('SIGKILL');
  await page.reload();
  await expectPicture();
});

test('a ping-pong between Claude and Codex is stopped in the inbox', async ({ app, page }) => {
  const { model } = app.world;
  await app.furnish();
  const ping = await app.agent({ title: 'ping', provider: 'claude' });
  const pong = await app.agent({ title: 'pong', provider: 'codex' });
  for (let round = 1; round < 20; round++) {
    model.on(
      relayed(`ball-${round}.`),
      { calls: [send(round % 2 ? ping : pong, `ball-${round + 1}.`)] },
      { say: 'Over to you.' },
    );
  }
  await app.open();
  model.on('Serve now', { calls: [send(pong, 'ball-1.')] }, { say: 'Over to you.' });
  await app.user.send(ping, 'Serve now');
  const request = inboxOf(page).getByRole('article');
  await expect(request).toContainText('The loop guard held it');
  // Three delegations go through, and the report on each is not counted.
  await expect(request.getByRole('blockquote')).toHaveText('ball-7.');
  await button(request, 'Drop').click();
  await button(request, 'Confirm: Drop').click();
  await expect(request).toHaveCount(0);
  await app.user.until(() => app.user.board().sessions.every(({ state }) => state === 'idle'));
  expect(model.saw('`\nball-6.')).toBe(true);
  expect(model.saw('`\nball-7.')).toBe(false);
  await showAs(page, 'Graph');
  await button(page, 'pipe from pong to ping: 3').click();
  await expect(page.getByRole('dialog').getByRole('listitem').last()).toContainText(/Dropped.*ball-7/);
});

test("Claude's own subagent gets a pane like the others", async ({ app, page }) => {
  const { model, path } = app.world;
  app.world.write({ 'notes.md': 'Some notes' });
  const input = {
    description: 'Scan the notes',
    prompt: 'scan-task',
    subagent_type: 'general-purpose',
    run_in_background: false,
  };
  const reply = heldReply('', 'Found notes.');
  model.on('Look around', { calls: [{ tool: 'Agent', input }] });
  model.on('scan-task', { calls: [{ read: path('notes.md') }] }, { say: reply.say });
  const { say } = await openChat(app, page, { provider: 'claude' });
  await say('Look around');
  const pane = page.getByRole('region', { name: 'Scan the notes' });
  await expect(pane.getByRole('button', { name: /^Read notes.md/ })).toBeVisible();
  await expect(pane).toContainText('Working');
  reply.release();
  await expect(pane).not.toContainText('Working');
});
