import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import Database from 'better-sqlite3';
import type { Call } from '../../src/contract/index.ts';
import type { World } from '../support/world.ts';
import { EFFECTS, isDraft, type Ledger, MARK, readBulk } from './load.ts';

type Rows = (sql: string, ...values: unknown[]) => Record<string, never>[];

const none = (found: unknown[], what: string) => assert.deepEqual(found, [], `${what}: ${JSON.stringify(found)}`);
const repeated = (values: unknown[]) => values.filter((value, index) => values.indexOf(value) !== index);
const lines = (text: string) => text.split('\n').filter(Boolean);

/** What still goes on or waits, in words. A hub at rest has none. */
export async function unfinished(call: Call, world: World): Promise<string[]> {
  // This answers once the commits that a crash left open have been finished.
  await call('changes.summaries', { limit: 1 });
  const { sessions, approvals, edges, tasks } = await call('board.get', {});
  const [cards, repeats] = [await call('card.list', { project: 'P' }), await call('repeat.list', {})];
  const { pauseReason } = await call('project.get', { project: 'P' });
  return [
    ...sessions.flatMap(({ title, state, turn, waitingMessages }) =>
      turn || waitingMessages > 0 ? `${title} is ${state} with ${waitingMessages} messages waiting` : [],
    ),
    ...approvals.map(({ request }) => `an approval is open: ${JSON.stringify(request)}`),
    ...edges.flatMap(({ waiting, from, to }) => (waiting ? `${from} waits for ${to}` : [])),
    ...tasks.flatMap(({ status, command }) => (status === 'running' ? `a task runs: ${command}` : [])),
    ...cards.flatMap(({ column, title, phase, blocked, note }) =>
      column === 'done' ? [] : `the card ${title} is ${phase}: ${blocked ?? note ?? pauseReason}`,
    ),
    ...repeats.flatMap(({ lastRun }) => (lastRun?.status === 'running' ? 'a scheduled run goes on' : [])),
    ...['.git', '.git/refs/heads'].flatMap((name) =>
      readdirSync(world.path(name)).filter((file) => file.endsWith('.lock')),
    ),
  ];
}

function checkMessages(rows: Rows, { messages }: Ledger) {
  const delivered = rows(`select session_id as sessionId, body ->> 'messageId' as id, body ->> 'text' as text,
    body ->> '$.from.type' as sender, body ->> '$.from.about' as about from items where body ->> 'type' = 'message'`);
  const places = new Map(delivered.map(({ id, sessionId }) => [id, sessionId]));
  const relays = rows(`select message_id as messageId, "to" as sessionId from relays where status = 'sent'`);
  const lost = [...messages, ...relays].filter(({ messageId, sessionId }) => places.get(messageId) !== sessionId);
  none(lost, 'Acknowledged messages are lost');
  const marked = delivered.filter(({ sender, text }) => sender !== 'hub' && MARK.test(text));
  none(repeated(delivered.map(({ id }) => id)), 'Messages were delivered twice');
  none(repeated(marked.map(({ sessionId, text }) => `${sessionId} ${text}`)), 'Messages were posted twice');
  const unanswered = `select id from sessions s where kind = 'subagent'
    and 1 != (select count(*) from relays where "from" = s.id and kind in ('result', 'notice'))`;
  none(rows(unanswered), 'Subagents did not answer exactly once');
  const told = (id: string) => delivered.filter(({ about }) => about === id).length;
  none(
    rows('select id, status from tasks').filter(({ id }) => told(id) !== 1),
    'Tasks did not report exactly once',
  );
}

function checkAnswers(rows: Rows, world: World, { answers }: Ledger) {
  const stored = new Map(
    rows(`select id, outcome ->> 'type' as type from approvals`).map(({ id, type }) => [id, type]),
  );
  none(
    answers.filter(({ id, outcome }) => stored.get(id) !== outcome),
    'Acknowledged answers are lost',
  );
  const ran = lines(world.read(EFFECTS));
  const allowed = new Set(answers.flatMap(({ mark, outcome }) => (outcome === 'allowed' ? mark : [])));
  none(repeated(ran), 'Commands ran twice');
  none(
    ran.filter((mark) => !allowed.has(mark)),
    'Commands ran without leave',
  );
}

function checkCommits(rows: Rows, world: World, { cards, commits }: Ledger) {
  const stored = rows('select id, title, "commit" from cards');
  none(
    cards.filter(({ id }) => !stored.some((card) => card.id === id)),
    'Acknowledged cards are lost',
  );
  none(repeated(stored.map(({ title }) => title)), 'Cards were added twice');
  const log = lines(world.git('log', '--format=%H %s')).map((line) => ({
    sha: line.slice(0, 40),
    title: line.slice(41),
  }));
  none(repeated(log.map(({ title }) => title)), 'Commits were made twice');
  none(
    commits.filter((sha) => !log.some((commit) => commit.sha === sha)),
    'Acknowledged commits are lost',
  );
  const shaOf = new Map(log.map(({ title, sha }) => [title, sha]));
  none(
    stored.filter(({ title, commit }) => commit !== (shaOf.get(title) ?? null)),
    'Cards name the wrong commit',
  );
  none(lines(world.git('status', '--porcelain', 'cards')), "Done cards' files are not committed");
  none(lines(world.git('diff', '--cached', '--name-status')), "The user's index differs from HEAD");
}

function checkReverts(rows: Rows, world: World, { reverts }: Ledger) {
  const broken = reverts
    .map((revert) => ({ ...revert, found: readBulk(world, revert.mark) }))
    .filter(({ outcomes, found }) => !outcomes.some((outcome) => isDeepStrictEqual(outcome, found)));
  none(broken, 'Reverts are lost or half done');
  none(rows(`select id from reverts where state in ('reverting', 'undoing')`), 'Reverts are still open');
  none(lines(world.git('ls-files', '--others')).filter(isDraft), 'Drafts are left');
}

function checkIntegrity(rows: Rows, world: World) {
  assert.deepEqual(rows('pragma integrity_check'), [{ integrity_check: 'ok' }]);
  none(rows('pragma foreign_key_check'), 'Rows refer to nothing');
  world.git('fsck', '--full', '--strict');
}

/**
 * Throws at the first promise that a hub at rest has broken, over all that it has ever acknowledged. Gives the number
 * of turns that kills have cut off.
 */
export function checkStored(world: World, ledger: Ledger): number {
  const db = new Database(join(world.dataDir, 'crewdeck.db'), { readonly: true });
  const rows = ((sql, ...values) => db.prepare(sql).all(...values)) as Rows;
  try {
    // One read transaction, as a schedule may fire meanwhile.
    return db.transaction(() => {
      checkMessages(rows, ledger);
      checkAnswers(rows, world, ledger);
      checkCommits(rows, world, ledger);
      checkReverts(rows, world, ledger);
      none(rows('select slot from repeat_runs where slot group by slot having count(*) > 1'), 'Slots fired twice');
      none(rows('select id from relays where open'), 'Relays wait for an answer');
      checkIntegrity(rows, world);
      return rows(`select id from turns where status = 'interrupted'`).length;
    })();
  } finally {
    db.close();
  }
}
