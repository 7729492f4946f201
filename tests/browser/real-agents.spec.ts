import { existsSync } from 'node:fs';
import { heldReply } from '../fake-model/index.ts';
import { button, cardOf, inboxOf } from './board-parts.ts';
import { expect, test } from './fixtures.ts';

for (const provider of ['claude', 'codex']) {
  test(`${provider} streams, asks, is denied, stops, outlives a crash and remembers`, async ({ app, page }) => {
    const { model, path, read } = app.world;
    const dialog = page.getByRole('dialog');
    const card = cardOf(page, 'api');
    const request = inboxOf(page).getByRole('article');
    async function say(text: string) {
      await card.getByRole('textbox').fill(text);
      await card.getByRole('textbox').press('Enter');
    }

    await test.step('start it in the dialog, and see text before the reply has ended', async () => {
      await app.open();
      await button(page, 'Add folder').click();
      await dialog.getByLabel('Path', { exact: true }).fill('~/shop');
      await button(dialog, 'Add folder').click();
      await button(page, 'Start an agent').click();
      await dialog.getByLabel('Provider', { exact: true }).selectOption(provider);
      await dialog.getByLabel('Title', { exact: true }).fill('api');
      await dialog.getByLabel('First message', { exact: true }).fill('Write down the price of plums');
      const reply = heldReply('Looking up the price', ' of plums now.');
      const calls = [{ write: path('price.txt'), text: 'Plums: 3\n' }];
      model.on('price of plums', { say: reply.say, calls }, { say: 'The price is written down.' });
      await button(dialog, 'Start agent').click();
      await expect(card).toContainText('Looking up the price');
      await expect(request).toHaveCount(0);
      reply.release();
    });

    await test.step('allow the write in the inbox', async () => {
      await expect(request).toContainText('Plums: 3');
      expect(existsSync(path('price.txt'))).toBe(false);
      await button(request, 'Allow').click();
      await expect(card).toContainText('The price is written down.');
      await expect(card).toContainText('Finished');
      expect(read('price.txt')).toBe('Plums: 3\n');
    });

    await test.step('deny a command with a reason', async () => {
      model.on('Tidy up', { calls: [{ run: 'rm price.txt' }] }, { say: 'I have left it.' });
      await button(card, 'api').click();
      await say('Tidy up');
      await expect(request).toContainText('rm price.txt');
      await button(request, 'Deny').click();
      await page.getByLabel('Reason for the agent').fill('The shop still needs it');
      await button(page, 'Send denial').click();
      await expect(card).toContainText('I have left it.');
      await expect(card).toContainText('Finished');
      expect(model.requests.at(-1).raw).toContain('The shop still needs it');
      expect(read('price.txt')).toBe('Plums: 3\n');
    });

    await test.step('stop a reply that would never end', async () => {
      model.on('Count the stock', { say: heldReply('One, two, three').say });
      await say('Count the stock');
      await expect(card).toContainText('One, two, three');
      await button(card, 'Stop').click();
      await expect(card).toContainText('Stopped');
    });

    await test.step('continue a turn that a killed hub cut off', async () => {
      model.on('Order more', { say: heldReply('Calling the orchard').say }, { say: 'The order is placed.' });
      await say('Order more');
      await expect(card).toContainText('Calling the orchard');
      await app.restart('SIGKILL');
      await expect(card).toContainText('Interrupted');
      await button(card, 'Continue').first().click();
      await expect(card).toContainText('The order is placed.');
      await expect(card).toContainText('Finished');
    });

    await test.step('follow up in the same conversation', async () => {
      model.on('Sum it up', { say: 'Plums cost 3, and more are coming.' });
      await page.reload();
      await say('Sum it up');
      await expect(card).toContainText('Plums cost 3, and more are coming.');
      const earlier = ['Write down the price', 'The price is written down.', 'The shop still needs it', 'Order more'];
      for (const words of earlier) expect(model.requests.at(-1).raw).toContain(words);
    });
  });
}
