import { forever } from '../../../tests/support/steps.ts';
import type { Scene } from '../scene.ts';
import { until } from '../timer.ts';
import { writing } from './changes.ts';
import type { Steps } from './index.ts';

export const DONE = { call: 'complete_step', input: { summary: 'Done.' } };

/** Has the scripted provider play `steps` for a message with the words in their key. */
export async function script({ hub, world }: Scene, scenes: Record<string, object[]>) {
  world.write({ '../scenes.json': JSON.stringify(Object.entries(scenes).map(([when, steps]) => ({ when, steps }))) });
  await hub.call('provider.update', { id: 'scripted', command: world.path('../scenes.json') });
}

export const projects: Steps = async ({ step }, scene) => {
  const { hub, world, size, project } = scene;
  const { call } = hub;
  const reaches = (id: string, test: (card) => unknown) => until(async () => test(await call('card.get', { id })));
  await step('project.list', {}, 'project list');
  await step('project.get', { project }, 'project show P');
  await step('project.update', { project, workers: 2 }, 'project set P --workers 2');
  await step('project.update', { project, provider: 'scripted' }, 'project set P --provider scripted', {
    what: 'its provider',
  });
  const cards = await step('card.list', { project }, 'card list --project P');
  const { id } = await step('card.add', { project, title: 'More' }, 'card add --project P --title More');
  const dependsOn = cards.slice(0, size.cards / 10).map((card) => card.id);
  await step('card.update', { id, dependsOn }, ['card', 'set', id, '--depends-on', ...dependsOn], {
    what: 'depend on a tenth of the cards',
  });
  await step('card.update', { id, workflow: 'review' }, `card set ${id} --workflow review`, { what: 'its workflow' });
  await step('card.update', { id, blocked: 'Later' }, `card block ${id} Later`, { what: 'block' });
  await step('card.update', { id, blocked: null }, `card unblock ${id}`, { what: 'unblock' });
  await step('card.get', { id }, `card show ${id}`);
  await step('card.move', { id, column: 'done' }, `card move ${id} done`);
  await step('card.delete', { id }, `card delete ${id} --yes`);

  const flow = { name: 'own', steps: [{ name: 'Do', instructions: 'Do it.' }] };
  world.write({ '../own.json': JSON.stringify(flow) });
  await step('workflow.save', flow, 'workflow save ../own.json');
  await step('workflow.list', {}, 'workflow list');
  await step('workflow.remove', { name: 'own' }, 'workflow remove own');

  const [{ id: report }] = await step('report.list', {}, 'report list');
  await step('report.get', { id: report }, `report show ${report}`);
  await step('report.remove', { id: report }, `report delete ${report} --yes`);
  // Runners need Temporal, so the group `fleet` has this call with some.
  await step('machine.list', {}, 'machines', { empty: true });

  await script(scene, {
    Landing: [{ run: writing(size.files, 'landed') }, DONE],
    Shelving: [{ run: writing(size.files, 'shelved') }, { call: 'wont_do_card', input: { reason: 'No.' } }],
    '': [forever],
  });
  await step('project.update', { project, paused: false }, 'project resume P', { what: 'resume' });
  await step('project.update', { project, paused: true }, 'project pause P', { what: 'pause' });
  await step('project.delete', { project }, 'project delete P --yes');
  const other = { name: 'Q', folder: 'shop', provider: 'scripted' };
  await step('project.create', other, 'project new --name Q --provider scripted');
  const { id: landed } = await call('card.add', { project: 'Q', title: 'Landing' });
  await reaches(landed, ({ column }) => column === 'done');
  await step('card.revert', { id: landed, confirmed: true }, `card revert ${landed} --yes`);
  const { id: shelved } = await call('card.add', { project: 'Q', title: 'Shelving' });
  await reaches(shelved, (card) => card.shelved && card.phase === 'idle');
  await step('card.unshelve', { id: shelved }, `card unshelve ${shelved}`);
  await call('provider.update', { id: 'scripted', command: null });
};
