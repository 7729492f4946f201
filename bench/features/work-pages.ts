import type { Pages } from './pages.ts';

export async function workPages({ scene, load }: Pages) {
  await load('changes', 'the long diff', `/changes/${scene.long.id}`, { text: '// seen' });
  await load('changes', 'the wide diff', `/changes/${scene.wide.id}`, { text: '// seen' });
  await load('projects', 'the kanban board', `/projects/${scene.project}`, { text: 'Card \\d' });
  await load('projects', 'the reports', '/reports', { text: 'Report \\d' });
  await load('workbench', 'the files', `/files/${scene.folder}`, { text: 'dom.next' });
  await load('automation', 'the schedules', '/automate', { text: 'Task \\d' });
}
