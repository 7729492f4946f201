import { dirname } from 'node:path';
import { until } from '../timer.ts';
import { startReceiver } from './access.ts';
import type { Steps } from './index.ts';

export const workbench: Steps = async ({ step }, { hub: { call }, world, size, wide }) => {
  const folder = 'shop';
  const crowded = size.packages.includes('lucide-react') ? 'lucide-react/dist/esm/icons' : dirname(wide.files[0].path);
  await step('file.list', { folder, path: crowded }, `file list ${crowded}`);
  await step('file.version', { folder, path: 'dom.d.ts' });
  await step('file.read', { folder, path: 'dom.d.ts' }, 'file show dom.d.ts');
  await step('file.marks', { folder }, 'file marks');
  await step('folder.files', { folder, query: 'optn' });

  const { url: address } = await startReceiver(world.read('dom.d.ts'));
  const { id } = await step('terminal.open', { folder }, 'terminal open');
  const text = `cat dom.d.ts; echo ${address}$((6 * 7))`;
  await step('terminal.type', { id, text: `${text}\r` }, ['terminal', 'type', id, text]);
  await until(async () => (await call('terminal.read', { id })).text.includes(`${address}42`));
  await step('terminal.read', { id }, `terminal read ${id}`);
  await step('terminal.list', {}, 'terminal list');
  await step('terminal.rename', { id, title: 'Logs' }, `terminal rename ${id} Logs`);
  await step('preview.offers', {}, 'preview offers');
  await step('terminal.close', { id }, `terminal close ${id}`);

  const { id: preview } = await step('preview.add', { folder, address }, `preview add ${address}`);
  await step('preview.update', { id: preview, address: `${address}a` }, `preview set ${preview} ${address}a`);
  await step('preview.reach', { id: preview }, `preview url ${preview}`);
  await step('preview.list', {}, 'preview list');
  await step('preview.remove', { id: preview }, `preview remove ${preview}`);
};
