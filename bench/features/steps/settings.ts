import { renameSync } from 'node:fs';
import type { Steps } from './index.ts';

export const settings: Steps = async ({ step, command }, { hub: { call }, world, size }) => {
  await step('doctor.run', {}, 'doctor', { once: true });
  await step('settings.get', {}, 'settings');
  await step('settings.update', { keepDays: 60 }, 'settings --keep-days 60', { what: 'change one' });
  await command('openapi');
  await command('demo --port 0 --no-open --data-dir ../demo', { firstLine: true, once: true });

  const state = JSON.stringify({ panels: 'panel '.repeat(size.items) });
  await call('layout.save', { name: '', state });
  await step('layout.save', { name: 'Mine', state }, 'layout save Mine');
  await step('layout.list', {}, 'layout list');
  await step('layout.remove', { name: 'Mine' }, 'layout remove Mine');

  await step('provider.add', { id: 'more', kind: 'scripted' }, 'provider add more --kind scripted');
  await step('provider.update', { id: 'more', concurrency: 2 }, 'provider set more --concurrency 2');
  await step('provider.list', {}, 'provider list');
  await step('provider.models', { id: 'claude' }, 'provider models claude', { once: true });
  await step('provider.remove', { id: 'more' }, 'provider remove more');

  const [folder, part] = ['shop', world.path(size.packages.at(-1))];
  world.write({ '.claude/settings.json': '{"permissions":{"allow":["Bash(make:*)"]}}' });
  await step('folder.add', { path: part, name: 'part' }, `folder add ${part} --name part`);
  await step('folder.update', { folder: 'part', name: 'piece' }, 'folder rename part piece');
  await step('folder.remove', { folder: 'piece' }, 'folder remove piece');
  await step('folder.list', {}, 'folder list');
  await step('folder.browse', { path: part });
  await step('folder.settings', { folder }, 'folder show shop');
  await step('folder.update', { folder, trust: 'trusted' }, 'folder trust shop', { what: 'trust' });
  await step('folder.update', { folder, trust: 'declined' }, 'folder distrust shop', { what: 'distrust' });
  await step('folder.update', { folder, autoCommit: true }, 'folder auto-commit shop on', { what: 'commits' });
  // Commands run in the folder, so it is away only as far as the hub knows.
  const away = `${world.folder}-away`;
  renameSync(world.folder, away);
  await call('folder.move', { folder, path: away });
  renameSync(away, world.folder);
  await step('folder.move', { folder, path: world.folder }, `folder move shop ${world.folder}`);
};
