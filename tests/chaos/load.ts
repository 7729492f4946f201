import assert from 'node:assert/strict';
import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Approval, Call } from '../../src/contract/index.ts';
import type { World } from '../support/world.ts';

/** Every command of the load adds its mark to this ignored file, which so tells what ran, and how often. */
export const EFFECTS = 'effects.log';
export const MARK = /mark\d+x/;

export const isDraft = (name: string) => name.endsWith('.crewdeck-draft');

const BULK_FILES = 24;
const bulkOf = (mark: string) => Array.from({ length: BULK_FILES }, (_, index) => `bulk/${mark}/${index}`);
/** What the files of a revert hold now. */
export const readBulk = (world: World, mark: string) =>
  bulkOf(mark).map((name) => (existsSync(world.path(name)) ? world.read(name) : null));

/** Awaited just before the last writes of a revert job, with the directory that they go to. */
type Cue = (directory: string) => Promise<void>;

const words = (mark: string) => ({ say: `Working on ${mark} with a few more words to stream.`, everyMs: 15 });
const command = (mark: string) => `sleep 0.1; echo ${mark} >> ${EFFECTS}`;
const script = (...steps: object[]) => JSON.stringify(steps);
const unless = (code: string) => (error: { code?: string }) =>
  error.code === code ? undefined : Promise.reject(error);

/** What the hub has acknowledged. */
const emptyLedger = () => ({
  messages: [] as { mark: string; sessionId: string; messageId: string }[],
  answers: [] as { id: string; mark: string | undefined; outcome: 'allowed' | 'denied' }[],
  cards: [] as { mark: string; id: string }[],
  commits: [] as string[],
  /** `outcomes` is what its files may hold: two things while a revert or its undoing has had no answer. */
  reverts: [] as { mark: string; acknowledged: boolean; outcomes: (string | null)[][] }[],
});
export type Ledger = ReturnType<typeof emptyLedger>;

/** Sets a hub up with a repository, a team, a project and a schedule, and gives the jobs that keep it busy. */
export async function createLoad(world: World, call: Call) {
  const scenesFile = join(world.home, 'scenes.json');
  const scenes: { when: string; steps: object[] }[] = [];
  const complete = { call: 'complete_step', input: { summary: 'Done.' } };
  function saveScenes() {
    world.write({ '../scenes.draft': JSON.stringify([...scenes.slice(-100), { steps: [complete] }]) });
    renameSync(world.path('../scenes.draft'), scenesFile);
  }
  saveScenes();
  world.write({ '.gitignore': `${EFFECTS}\nbulk\n`, [EFFECTS]: '', 'cards/README': '' });
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'First']]) world.git(...args);
  // Slow hooks give a kill the time to fall while git holds its locks, and between a commit and its record.
  for (const hook of ['reference-transaction', 'post-commit'])
    writeFileSync(world.path(`.git/hooks/${hook}`), '#!/bin/sh\nsleep 0.1\n', { mode: 0o755 });

  await call('folder.add', { path: world.folder });
  await call('provider.add', { id: 'scripted', kind: 'scripted' });
  await call('provider.add', { id: 'worker', kind: 'scripted', command: scenesFile });
  await call('settings.update', { parallel: true });
  const agent = async (title: string, provider = 'scripted') =>
    (await call('session.create', { folder: 'shop', provider, title })).id;
  const ids: Record<string, string> = {};
  for (const title of ['chat', 'asker', 'author', 'lead', 'peer', 'parent', 'builder', 'reviser'])
    ids[title] = await agent(title);
  for (const provider of ['claude', 'codex']) ids[provider] = await agent(provider, provider);
  await call('team.add', { id: ids.peer, teamOf: ids.lead });
  for (const sessionId of [ids.author, ids.reviser])
    await call('rule.add', { folder: 'shop', sessionId, grant: { kind: 'edits' } });
  await call('project.create', { name: 'P', folder: 'shop', provider: 'worker', workers: 2, verify: 'test -d cards' });
  const { id: repeatId } = await call('repeat.add', {
    folder: 'shop',
    provider: 'scripted',
    prompt: script(words('the schedule')),
    schedule: { type: 'every', value: '1m' },
  });

  const ledger = emptyLedger();
  async function send(title: string, mark: string, text: string) {
    const sent = await call('session.send', { id: ids[title], text });
    ledger.messages.push({ mark, ...sent });
    return sent.messageId;
  }
  function real(provider: string, mark: string) {
    world.model.on(mark, { say: 'Starting.', calls: [{ run: command(mark) }] }, { say: 'Finished.' });
    return send(provider, mark, `Do ${mark}.`);
  }

  const jobs = {
    chat: (mark) => send('chat', mark, script({ think: 'Hm.' }, words(mark), { usage: { input: 900, output: 90 } })),
    approval: (mark) => send('asker', mark, script({ run: command(mark) }, { ask: mark, options: ['Yes'] })),
    relay(mark) {
      const report = { call: 'agent_send', input: { targetChatId: '$from', message: `Report on ${mark}.` } };
      const input = { targetChatId: ids.peer, message: script(words(mark), report) };
      return send('lead', mark, script({ call: 'agent_send', input }));
    },
    subagent: (mark) =>
      send('parent', mark, script({ call: 'spawn_subagent', input: { name: mark, prompt: script(words(mark)) } })),
    task: (mark) => send('builder', mark, script({ call: 'task_spawn', input: { command: command(mark) } })),
    async commit(mark) {
      await call('message.wait', { id: await send('author', mark, script({ write: `notes/${mark}`, text: mark })) });
      // Another commit may have taken the note along.
      const result = await call('changes.commit', { id: ids.author, message: `Note ${mark}` }).catch(
        unless('not_found'),
      );
      if (result?.status === 'done') ledger.commits.push(...result.commits.map(({ sha }) => sha));
    },
    async revert(mark, cue) {
      const names = bulkOf(mark);
      // The first few are new, so that the revert removes as well as writes.
      world.write(Object.fromEntries(names.slice(4).map((name) => [name, 'before'])));
      const before = readBulk(world, mark);
      const steps = names.map((write) => ({ write, text: 'after' }));
      await call('message.wait', { id: await send('reviser', mark, script(...steps)) });
      const own = ({ path }: { path: string }) => names.includes(path);
      const set = (await call('changes.list', { sessionId: ids.reviser })).find(({ files }) => files.some(own));
      // A kill may have cut the turn off before its first write.
      if (!set) return;
      const after = readBulk(world, mark);
      const entry = { mark, acknowledged: false, outcomes: [before, after] };
      ledger.reverts.push(entry);
      const undoes = Number.parseInt(mark.slice('mark'.length), 10) % 3 === 0;
      const directory = world.path(`bulk/${mark}`);
      if (!undoes) await cue?.(directory);
      const result = await call('changes.revert', { id: set.id, confirmed: true });
      assert(result.status === 'done', JSON.stringify(result));
      entry.acknowledged = true;
      if (undoes) {
        await cue?.(directory);
        assert.equal((await call('changes.undo', { revertId: result.revertId })).status, 'done');
      }
      entry.outcomes = [undoes ? after : before];
    },
    async card(mark) {
      scenes.push({ when: mark, steps: [{ write: `cards/${mark}`, text: mark }, words(mark), complete] });
      saveScenes();
      ledger.cards.push({ mark, id: (await call('card.add', { project: 'P', title: mark })).id });
    },
    schedule: () => call('repeat.run', { id: repeatId }),
    claude: (mark) => real('claude', mark),
    codex: (mark) => real('codex', mark),
  } satisfies Record<string, (mark: string, cue?: Cue) => Promise<unknown>>;

  let marks = 0;
  return {
    ids,
    ledger,
    kinds: Object.keys(jobs),
    /** A conflict is the hub's fair answer to a race, such as a run beside another. */
    run: (kind: string, cue?: Cue) => jobs[kind](`mark${++marks}x`, cue).catch(unless('conflict')),
    async answer({ id, request }: Approval, allow: boolean) {
      const answers = request.type === 'question' ? [['Yes']] : undefined;
      const mark = request.type === 'tool' ? MARK.exec(request.title)?.[0] : undefined;
      await (allow ? call('approval.allow', { id, answers }) : call('approval.deny', { id })).then(
        ({ type }) => ledger.answers.push({ id, mark, outcome: type as 'allowed' | 'denied' }),
        unless('conflict'),
      );
    },
  };
}
