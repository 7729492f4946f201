import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fakeClock } from '../../tests/support/clock.ts';
import { done, openKanban } from '../../tests/support/kanban.ts';
import { columns, priorities } from '../contract/index.ts';

const index = fc.nat(20);
const action = fc.oneof(
  { weight: 4, arbitrary: fc.record({ add: fc.constantFrom(...priorities), on: fc.array(index, { maxLength: 2 }) }) },
  {
    weight: 5,
    arbitrary: fc.record({ end: fc.constantFrom('done', 'done', 'done', 'crash', 'nothing', 'wont_do'), index }),
  },
  fc.record({ move: fc.constantFrom(...columns), index }),
  fc.record({ block: fc.boolean(), index }),
  fc.record({ depend: fc.array(index, { maxLength: 2 }), index }),
  fc.record({ remove: index }),
  fc.record({ paused: fc.constantFrom(false, false, true), workers: fc.integer({ min: 1, max: 3 }) }),
  fc.constant({ restart: true }),
);
const ENDINGS = {
  done: [done()],
  crash: [{ crash: 'It died.' }],
  nothing: [{ say: 'Hm.' }],
  wont_do: [{ call: 'wont_do_card', input: { reason: 'No.' } }],
};

const isOpen = ({ column }) => column !== 'done' && column !== 'wont_do';
const isReady = (card, cards) =>
  isOpen(card) &&
  card.phase === 'idle' &&
  card.blocked === null &&
  card.dependsOn.every((id) => cards.get(id)?.column === 'done');
/** Cards that have started go before those that have not. */
const rank = (card) => Number(card.column === 'backlog') * 1e6 + priorities.indexOf(card.priority) * 1e4 + card.number;

test("the dispatcher's rules hold under random edits, crashes and restarts", { timeout: 120_000 }, async () => {
  let starts = 0;
  const property = fc.asyncProperty(fc.array(action, { minLength: 40, maxLength: 40 }), async (actions) => {
    const clock = fakeClock();
    const faults = [];
    let kanban = await openKanban({ workers: 2 }, {}, { clock, git: false });
    // Each worker waits for its answer, and then plays the steering message that the test has sent it.
    kanban.script({ '': [{ ask: 'How does it end?' }] });
    const read = async () => ({
      cards: new Map((await kanban.call('card.list', { project: 'P' })).map((card) => [card.id, card])),
      project: await kanban.call('project.get', { project: 'P' }),
    });

    /** Replays the events, and judges each start by the state just before it. */
    async function watch() {
      const state = await read();
      kanban.onEvent((event) => {
        if (event.type === 'project.changed') state.project = event.project;
        if (event.type === 'card.deleted') state.cards.delete(event.cardId);
        if (event.type !== 'card.changed') return;
        const { cards, project } = state;
        const before = cards.get(event.card.id);
        if (event.card.phase === 'working' && before?.phase === 'idle') {
          starts++;
          const others = [...cards.values()].filter((card) => card !== before);
          if (project.paused || !isReady(before, cards)) faults.push(`#${before.number} started and was not ready`);
          if (others.filter(({ phase }) => phase === 'working').length >= project.workers)
            faults.push('over the limit');
          const passed = others.find(
            (card) => isReady(card, cards) && card.notBefore === null && rank(card) < rank(before),
          );
          if (passed) faults.push(`#${before.number} started before #${passed.number}`);
        }
        cards.set(event.card.id, event.card);
      });
    }

    /** Waits until every working card's worker asks, and no slot is free while a card is ready. */
    async function settle() {
      for (;;) {
        let heard = false;
        kanban.onEvent(() => {
          heard = true;
        });
        clock.advance(60_000);
        await kanban.caughtUp();
        const { cards, project } = await read();
        const { approvals, sessions } = await kanban.call('board.get', {});
        const all = [...cards.values()];
        const working = all.filter(({ phase }) => phase === 'working');
        const asking = working.every(({ workerId }) => approvals.some(({ sessionId }) => sessionId === workerId));
        const wasted = !project.paused && working.length < project.workers && all.some((card) => isReady(card, cards));
        const quiet = all.every(
          ({ phase }) => phase === 'idle' || phase === 'working' || (phase === 'landing' && project.paused),
        );
        const oneEach = sessions.filter(({ turn }) => turn).length === working.length;
        if (asking && !wasted && quiet && oneEach) return { all, working, approvals };
        if (!all.some(({ notBefore }) => notBefore > clock.now() && !project.paused && wasted))
          await kanban.until(() => heard);
      }
    }

    await watch();
    for (const step of actions) {
      const { all, working, approvals } = await settle();
      const pick = (at) => all[at % all.length]?.id;
      const id = pick(step.index ?? step.remove);
      const worker = working[step.index % working.length]?.workerId;
      if (step.add)
        await kanban.add('card', { priority: step.add, dependsOn: step.on.flatMap((at) => pick(at) ?? []) });
      else if (step.workers) await kanban.setProject(step);
      else if (step.restart) {
        await kanban.close();
        kanban = await openKanban({}, {}, { world: kanban.world, git: false, clock });
        await settle();
        await watch();
      } else if (step.end && worker) {
        const message = await kanban.send(worker, ENDINGS[step.end], { steer: true });
        await kanban.until(() => kanban.transcript(worker).items.some((item) => item.messageId === message));
        await kanban.call('approval.allow', {
          id: approvals.find(({ sessionId }) => sessionId === worker).id,
          answers: [['So']],
        });
        await kanban.result(message);
      } else if (!id || step.end) continue;
      else if (step.move) await kanban.call('card.move', { id, column: step.move });
      else if (step.depend)
        await kanban
          .call('card.update', { id, dependsOn: step.depend.map(pick) })
          .catch((error) => expect(error.message).toContain('cycle'));
      else if ('block' in step) await kanban.call('card.update', { id, blocked: step.block ? 'Wait.' : null });
      else await kanban.call('card.delete', { id });
    }
    await settle();
    await kanban.close();
    expect(faults).toEqual([]);
  });
  await fc.assert(property, { seed: 8, numRuns: 6, endOnFailure: true });
  expect(starts).toBeGreaterThan(30);
});
