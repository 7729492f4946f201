import { isNotNull } from 'drizzle-orm';
import { type Handlers, messageOf, Refusal, type Session } from '../../contract/index.ts';
import { existingDirectory } from '../../folders/index.ts';
import type { Core } from '../core.ts';
import type { Directory } from '../directory.ts';
import { withinParent } from '../rights.ts';
import { sessions } from '../tables.ts';

const USER = { type: 'user' } as const;

export function sessionHandlers(core: Core, directory: Directory) {
  const { store, records, mailbox, runner, attachments, folders, providers } = core;

  /** Subagents keep within their parent's rights, and go on and off the board with it. */
  function passDown(parentId: string, onBoard: boolean | undefined): void {
    for (const child of records.having('parentId', parentId)) {
      records.update(child.id, { ...withinParent(records.row(parentId), child), onBoard });
      passDown(child.id, onBoard);
    }
  }

  function assertWithinParent(parentId: string, wanted: Pick<Session, 'mode' | 'approval'>): void {
    const parent = records.get(parentId);
    const allowed = withinParent(parent, wanted);
    const field = (['mode', 'approval'] as const).find((key) => allowed[key] !== wanted[key]);
    if (!field) return;
    throw new Refusal(
      'conflict',
      `${field}: a subagent has no more rights than its parent. Change "${parent.title}" first.`,
      field,
    );
  }

  return {
    'session.list': ({ archived, workers }) => records.list(archived ?? false, workers ?? false),
    'session.get': ({ id }) => records.get(id),
    'session.create': ({ folder, provider, prompt, ...settings }) => {
      const id = directory.create({
        folderId: folders.get(folder).id,
        providerId: providers.get(provider).id,
        ...settings,
      });
      if (prompt?.trim()) mailbox.post(id, { from: USER, text: prompt });
      return records.get(id);
    },
    'session.update': ({ id, ...changes }) => {
      const before = records.row(id);
      if (Object.keys(changes).length === 0) return records.get(id);
      providers.assertEnforced({ ...before, ...changes });
      if (before.parentId) assertWithinParent(before.parentId, { ...before, ...changes });
      // An effort belongs to a model, and a place in the order to a card that is on the board.
      const otherModel = changes.model !== undefined && changes.model !== before.model;
      const leaves = changes.archived || changes.onBoard === false;
      records.update(id, {
        ...(otherModel && { effort: null, reportedModel: null }),
        ...(leaves && { boardRank: null }),
        ...changes,
      });
      if (changes.mode || changes.approval || changes.onBoard !== undefined) passDown(id, changes.onBoard);
      if (changes.mode || changes.approval) store.afterCommit(() => core.gate.review());
      return changes.archived ? runner.stop(id).then(() => records.get(id)) : records.get(id);
    },
    'session.delete': ({ id }) => directory.remove(records.row(id).id).then(() => null),
    'session.send': ({ id, text, attachmentIds, steer }) => {
      records.row(id);
      const files = attachmentIds.map((attachmentId) => attachments.describe(id, attachmentId));
      const messageId = mailbox.post(id, { from: USER, text, attachments: files });
      if (steer) runner.steer(messageId);
      return { sessionId: id, messageId };
    },
    'session.broadcast': ({ sessionIds, preamble, text }) => {
      if (!text.trim()) throw new Refusal('invalid', 'text: the message is empty.', 'text');
      const recipients =
        sessionIds ??
        records.list(false, true).flatMap((session) => (session.onBoard && !session.parentId ? session.id : []));
      if (recipients.length === 0)
        throw new Refusal('invalid', 'sessionIds: there is no agent on the board.', 'sessionIds');
      const whole = preamble?.trim() ? `${preamble.trim()}\n\n${text}` : text;
      return [...new Set(recipients)].map((sessionId) => ({
        sessionId,
        messageId: mailbox.post(sessionId, { from: USER, text: whole }),
      }));
    },
    'session.stop': async ({ id }) => {
      records.row(id);
      await runner.stop(id);
      return records.get(id);
    },
    'session.continue': ({ id }) => {
      if (!directory.resume(id)) throw new Refusal('conflict', 'id: this session has nothing to continue.', 'id');
      return records.get(id);
    },
    'session.transcript': ({ id, limit, before }) => ({
      items: core.transcripts.page(records.row(id).id, limit, before),
    }),
    'session.commands': ({ id }) => {
      records.unarchived(id);
      const commands = core.pool.use(id, (agent) => agent.commands());
      records.touch(id);
      return commands.catch((error: unknown) => {
        throw new Refusal('conflict', `The agent did not list its commands: ${messageOf(error)}`);
      });
    },
    'changes.comment': (input) => {
      const { sessionId } = input;
      return {
        sessionId,
        messageId: mailbox.post(sessionId, { from: USER, text: core.changes.describeComments(input) }),
      };
    },
    'folder.move': async ({ folder: ref, path: typed }) => {
      const path = await existingDirectory(folders.hostOf(folders.get(ref)), typed);
      const folder = folders.get(ref);
      if (path === folder.path) return folder;
      const working = runner.turns
        .map(({ sessionId }) => records.get(sessionId))
        .find((one) => one.folderId === folder.id);
      if (working) throw new Refusal('conflict', `"${working.title}" is at work in this folder. Stop it first.`);
      const [moved, moveCheckpoints] = store.transaction(
        () => [folders.move(folder, path), core.changes.followFolder(folder, path)] as const,
      );
      await moveCheckpoints();
      return moved;
    },
    'board.arrange': ({ sessionIds }) => {
      const ranked = store.db.select({ id: sessions.id }).from(sessions).where(isNotNull(sessions.boardRank)).all();
      const ranks = new Map<string, number | null>(ranked.map(({ id }) => [id, null]));
      for (const [rank, id] of sessionIds.entries()) ranks.set(id, rank);
      for (const [id, boardRank] of ranks)
        if (records.row(id).boardRank !== boardRank) records.update(id, { boardRank });
      return null;
    },
  } satisfies Partial<Handlers>;
}
