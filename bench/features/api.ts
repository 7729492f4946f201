import { timed } from '../measure.ts';
import type { Scene } from './scene.ts';
import type { Timer } from './timer.ts';

export async function api(scene: Scene, { record }: Timer) {
  const { hub, world, size, chat, long, wide, project } = scene;
  const time = (name: string, work: () => unknown, runs?: number) => record('all', name, () => timed(work), runs);
  const api = (what: string, name, input, runs?) => time(what, () => hub.call(name, input), runs);
  const [{ id: fileId }] = long.files;
  await api('the board', 'board.get', {});
  await api('a page of a transcript', 'session.transcript', { id: chat });
  await time('API: a turn in that chat', () => hub.turn(chat, 'Go on.'));
  await api('export that chat', 'session.export', { id: chat });
  await api('its hand-over summary', 'session.summary', { id: chat });
  await api('fork it', 'session.fork', { id: chat }, 1);
  await api('search', 'search.query', { query: 'option argum' });
  await api('list ChangeSets', 'changes.list', {});
  await api("the long diff's hunks", 'changes.hunks', { fileId });
  await api('blame that file', 'changes.blame', { folder: 'shop', path: 'dom.d.ts' });
  await api('the wide diff as a patch', 'changes.diff', { id: wide.id });
  await api('find a file', 'folder.files', { folder: 'shop', query: 'optn' });
  await api("the file tree's marks", 'file.marks', { folder: 'shop' });
  await api('list cards', 'card.list', { project });
  await api('add a card', 'card.add', { project, title: 'One more' });
  await api('list repeating tasks', 'repeat.list', {});
  await api('the usage report', 'usage.report', {});

  await api('revert the long diff', 'changes.revert', { id: long.id, confirmed: true }, 1);
  const [{ id: revertId }] = await hub.call('changes.reverts', {});
  await api('undo that', 'changes.undo', { revertId }, 1);
  await api('revert the wide diff', 'changes.revert', { id: wide.id, confirmed: true }, 1);
  await hub.call('changes.undo', { revertId: (await hub.call('changes.reverts', {}))[0].id });
  await api('commit the wide diff', 'changes.commit', { id: wide.id, message: 'Seen' }, 1);
  const { items } = await hub.call('session.transcript', { id: chat, before: size.items / 2 });
  await api(
    'rewind half of that chat',
    'session.rewind',
    { id: chat, messageId: items.findLast(({ type }) => type === 'message').messageId },
    1,
  );
  await api('add a preview', 'preview.add', { folder: 'shop', address: world.model.url }, 1);
  const claude = await hub.call('session.create', { folder: 'shop' });
  for (let turn = 0; turn < size.others; turn++) await hub.turn(claude.id, `Question ${turn}`);
  await hub.call('session.delete', { id: claude.id });
  await api("list Claude Code's conversations", 'history.list', { provider: 'claude' });
  const listed = await hub.call('history.list', { provider: 'claude' });
  await api(
    'import one of as many turns as there are reports',
    'history.import',
    { provider: 'claude', id: (listed.conversations ?? listed)[0].id },
    1,
  );
  await api('delete that chat', 'session.delete', { id: chat }, 1);
}
