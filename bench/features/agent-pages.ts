import type { Pages } from './pages.ts';
import { controls } from './work-pages.ts';

const LOG = '[role=log]';
const DIALOG = '[role=dialog]';

async function board(pages: Pages) {
  const { page, scene, load, act } = pages;
  const { key, click } = controls(pages);
  const asker = await scene.agent('asker', { approval: 'review', prompt: '[{"write":"asked.txt","text":"Yes"}]' });
  await load('board', 'the board', '/', { text: '1 waiting' });
  await page.getByRole('button', { name: 'Allow', exact: true, disabled: false }).waitFor();
  await act('board', 'allow a request', click('button', 'Allow'), { text: 'Nothing waits for you' });
  await act('board', 'expand a card', click('button', 'asker'), { selector: `article ${LOG}`, text: 'asked.txt' });
  await act('board', 'move it down', key('Alt+ArrowDown'), {
    selector: '[data-index="1"] [data-toggle]',
    text: 'asker',
  });
  await act('board', 'stow it', key('Delete'), { selector: 'article[aria-label=asker]', gone: true });
  await scene.hub.call('session.delete', { id: asker });
  await act('board', 'open the form of a new agent', key('n'), { selector: `${DIALOG} textarea` });
  await page.keyboard.press('Escape');
  await act('teams', 'open the graph', click('radio', 'Graph'), { selector: '[data-node]' });
  await act('teams', 'go back to the list', click('radio', 'List'), { selector: '[data-toggle]' });
  await act('teams', 'open the notes', click('button', 'Shared notes'), { selector: '[aria-label="topic 0"] p' });
  await act('teams', 'open another note', click('button', /^topic 1 /), { selector: '[aria-label="topic 1"] p' });
}

async function sessions(pages: Pages) {
  const { page, scene, load, open, act, record, respond } = pages;
  const { key, click } = controls(pages);
  const type = (text: string) => () => page.keyboard.insertText(text);
  await scene.hub.turn(scene.chat, 'Go on.');
  await load('sessions', 'the long chat', `/sessions/${scene.chat}`, { selector: LOG, text: 'Go on.' });
  await load('sessions', 'the sessions', '/sessions', { text: 'tools' });
  await page.getByRole('searchbox').focus();
  await act('sessions', 'filter them', type('chat'), { text: '1 session' });
  await act('sessions', 'open the long chat', key('Enter'), { selector: LOG, text: 'Go on.' });

  const composer = page.getByRole('textbox', { name: /^Message/ });
  async function converse(where: string) {
    await record('sessions', `type a letter ${where}`, async () => {
      await composer.fill('');
      return respond(key('x'), () => document.querySelector<HTMLTextAreaElement>('textarea:focus').value);
    });
    await record('sessions', `send a message ${where}, until its answer`, async (run) => {
      const text = `Say ${run} ${where}`;
      await composer.fill(text);
      return respond(key('Enter'), { selector: `${LOG} .markdown`, text });
    });
  }
  await converse('in it');
  await composer.focus();
  await record('sessions', 'scroll back by a screen', async () => {
    await page.locator(LOG).evaluate((log) => Object.assign(window, { from: log.querySelector('[data-index]') }));
    return respond(key('PageUp'), () => document.querySelector('[role=log] [data-index]') !== globalThis.from);
  });
  // All of it is then in the page's memory, which is the worst case for what follows.
  await page.locator(LOG).evaluate(async (log) => {
    for (let height = 0, still = 0; still < 60; height = log.scrollHeight) {
      log.scrollTop = 0;
      await new Promise(requestAnimationFrame);
      still = log.scrollHeight === height ? still + 1 : 0;
    }
  });
  // No item is lower than 24 px.
  const rows = await page.locator(LOG).evaluate((log) => log.scrollHeight / 24);
  if (rows < scene.size.items) throw new Error('The chat did not load whole');
  await converse('once all of it is loaded');

  await act('search', 'open the palette', key('Control+k'), { selector: `${DIALOG} input:focus` });
  await act('search', 'search everything', type('subcommand'), { selector: `${DIALOG} [aria-label=Transcripts] mark` });
  await act(
    'search',
    'open a hit in a chat',
    () => page.getByRole('group', { name: 'Transcripts' }).getByRole('option').first().click(),
    { selector: `${LOG} [aria-current]` },
  );

  await open(`/sessions/${scene.chat}`, { selector: LOG, text: 'Say 2 once' });
  await page.getByRole('button', { name: 'Rewind to before this message' }).last().click();
  await act('history', 'rewind it by a message', click('button', 'Rewind'), { selector: LOG, text: 'Rewound to here' });
  await page.getByRole('button', { name: 'Session menu' }).click();
  await act('history', 'fork it', click('menuitem', 'Fork'), { selector: LOG, text: 'Forked from' });
  await composer.focus();
  await act('sessions', 'complete a file name', type('@optn'), { selector: '[role=option]', text: 'option' });

  await page.keyboard.press('Control+k');
  await page.getByRole('combobox').waitFor();
  await act('search', 'search at once, with both copies yet to be indexed', type('variadic'), {
    selector: `${DIALOG} mark`,
  });
  await page.keyboard.press('Escape');
}

async function settings(pages: Pages) {
  const { page, act } = pages;
  const { click, goTo } = controls(pages);
  await act('settings', 'open the settings', goTo('Settings'), { selector: '[aria-label=Providers] li' });
  await act('settings', 'open the API reference', click('link', 'API reference'), { text: 'session.create' });
  await page.getByLabel('Filter operations').focus();
  await act('settings', 'filter it', () => page.keyboard.insertText('folder.'), { text: 'session.create', gone: true });
}

export async function agentPages(pages: Pages) {
  for (const drive of [board, sessions, settings]) await drive(pages);
}
