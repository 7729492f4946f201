import type { Pages } from './pages.ts';

export function controls({ page }: Pages) {
  return {
    key: (name: string) => () => page.keyboard.press(name),
    click: (role: Parameters<typeof page.getByRole>[0], name: string | RegExp) => () =>
      page.getByRole(role, { name, exact: true }).first().click(),
    goTo: (name: string) => () => page.getByRole('navigation').getByRole('link', { name }).click(),
  };
}

async function changes(pages: Pages) {
  const { page, scene, load, act } = pages;
  const { key, click, goTo } = controls(pages);
  const diff = '[aria-label=Diff]';
  await load('changes', 'the long diff', `/changes/${scene.long.id}`, { text: '// seen' });
  await act('changes', 'switch it to side by side', click('radio', 'Split'), { selector: `${diff} .grid-cols-2` });
  await page.locator(diff).hover();
  await act('changes', 'scroll it by a screen', () => page.mouse.wheel(0, 800), {
    selector: `${diff} [data-index="58"]`,
  });
  await page.keyboard.press('j');
  await act('changes', 'go to its last line', key('End'), {
    selector: `${diff} [data-index="${scene.size.diffLines - 10}"]`,
  });
  await act('changes', 'begin a comment', key('Enter'), { selector: `${diff} textarea` });
  await act('changes', 'type a letter of it', key('x'), () => document.querySelector('textarea').value);
  await act('changes', 'blame that file', click('button', 'Who wrote'), {
    selector: '[aria-label=Lines]',
    text: '// seen',
  });
  await page.keyboard.press('Escape');
  await page.getByRole('button', { name: 'Revert turn' }).click();
  await act('changes', 'revert it', click('button', 'Revert'), { text: 'Reverted: ' });
  await act('changes', 'undo that', click('button', 'Undo'), { text: 'Reverted: ', gone: true });

  await load('changes', 'the wide diff', `/changes/${scene.wide.id}`, { text: '// seen' });
  await act(
    'changes',
    'go to its next file',
    key('Shift+J'),
    () =>
      document.querySelector('[data-index="1"] [aria-current=true]') &&
      document.querySelector('[aria-label=Diff] [data-stop]'),
  );
  await act('changes', 'mark a file as viewed', key('v'), { selector: '[aria-label=viewed]' });
  await act('changes', 'open its commit dialog', key('c'), { selector: '[role=dialog]' });
  await page.keyboard.press('Escape');
  await act('changes', 'open the list of turns', goTo('Changes'), { selector: '[aria-label=Turns] a' });
  await act('changes', 'open the long diff from it', click('link', /^long/), {
    selector: diff,
    text: 'Copyright|reference lib',
  });
}

async function projects(pages: Pages) {
  const { page, scene, load, act } = pages;
  const { key, click, goTo } = controls(pages);
  const card = (text: string, within = 'main') => ({ selector: `${within} [data-card]`, text });
  await load('projects', 'the kanban board', `/projects/${scene.project}`, { text: 'Card \\d' });
  await page.getByLabel('Quick add').fill('One more');
  await act('projects', 'add a card', key('Enter'), card('One more'));
  await page.getByRole('link', { name: 'One more' }).focus();
  await act('projects', 'go to the first card', key('Home'), { selector: '[data-card]:focus', text: '^Card 0$' });
  await act('projects', 'go to the next card', key('ArrowDown'), { selector: '[data-card]:focus', text: '^Card 1$' });
  await act('projects', 'raise its priority', key('Shift+ArrowUp'), card('^Card 1$', '[data-index="0"]'));
  await act('projects', 'move it', key('Shift+ArrowRight'), card('^Card 1$', '[aria-label="In Progress"]'));
  await page.getByLabel('Filter cards').focus();
  await act('projects', 'filter the cards', () => page.keyboard.insertText('card 42'), {
    ...card('^Card 0$'),
    gone: true,
  });
  await act('projects', 'open a card', click('link', 'Card 42'), { text: 'Depends On' });
  await page.getByLabel('Title').focus();
  await act('projects', 'edit its title', key('x'), { text: 'Unsaved changes' });
  await act('projects', 'save it', key('Enter'), { text: 'Unsaved changes', gone: true });

  await load('projects', 'the reports', '/reports', { text: 'Report \\d' });
  await act('projects', 'open a report', click('link', /^Report \d/), { selector: 'article p' });
  await act('usage', 'open the usage report', goTo('Usage'), {
    text: 'Nothing was spent|Figures by day',
  });
}

async function automation(pages: Pages) {
  const { load, act } = pages;
  const { click } = controls(pages);
  await load('automation', 'the schedules', '/automate', { text: 'Task \\d' });
  await act('automation', 'pause a task', click('button', 'Pause'), { selector: 'main button', text: 'Resume' });
  await act('automation', 'open a task', click('link', 'Task 1'), { selector: '[aria-label="Next runs"] li' });
  await pages.page.goBack();
  await act('automation', 'open the form of a new one', click('button', 'New task'), {
    selector: '[role=dialog]',
    text: 'Next: ',
  });
}

async function workbench(pages: Pages) {
  const { page, scene, load, act, open } = pages;
  const { key, click } = controls(pages);
  const entry = (text: string) => ({ selector: '[role=treeitem]', text });
  await load('workbench', 'the files', `/files/${scene.folder}`, { text: 'dom.next' });
  await act('workbench', 'open a directory', click('treeitem', /^commander/), entry('LICENSE'));
  await act('workbench', 'open the long file', click('treeitem', /^dom\.d\.ts/), {
    selector: '[aria-label=Contents]',
    text: '// seen',
  });
  await page.getByLabel('Find a file').focus();
  await act('workbench', 'find a file', () => page.keyboard.insertText('optn'), entry('lib/option'));

  scene.world.write({ '../shop.db': '' });
  await scene.hub.call('connection.add', { name: 'shop', url: `sqlite:${scene.world.home}/shop.db` });
  await open('/workbench', { text: 'SQLite' });
  await act('workbench', 'open a terminal', click('button', 'New terminal'), {
    selector: '.xterm-rows',
    text: 'shop[$#]',
  });
  await act('workbench', 'type a letter in it', key('q'), { selector: '.xterm-rows', text: '[$#].q' });
  await page.goBack();
  await act('databases', 'open a database', click('button', 'Query shop'), { text: 'No tables yet' });
  await page
    .getByRole('textbox', { name: 'SQL' })
    .fill(
      `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT ${scene.size.diffLines}) SELECT i, hex(randomblob(16)) FROM n`,
    );
  await act('databases', 'run a query with as many rows as the long diff', key('Control+Enter'), {
    selector: '[role=gridcell]',
  });
}

export async function workPages(pages: Pages) {
  for (const drive of [changes, projects, automation, workbench]) await drive(pages);
}
