import { relative } from 'node:path';
import { applyPatch, parsePatch, reversePatch } from 'diff';
import type { ToolRequest } from '../driver.ts';
import type { Conversation } from './conversation.ts';
import { editOf, readText } from './patch.ts';
import type { FileChange, Item } from './protocol.ts';

const WARNING =
  'Codex made a call without bringing it to Crewdeck, so only its sandbox limited it. What it changed is recorded as inferred. Update Codex, and check that its hooks are allowed.';

function undo(text: string, hunks: string): string | undefined {
  const [patch] = parsePatch(hunks);
  const before = patch && applyPatch(text, reversePatch(patch), { autoConvertLineEndings: false });
  return before === false ? undefined : before;
}

/**
 * Gives a way to learn, once a patch has ended, what its files held. Codex does not wait for this, so a file is read
 * beforehand only for what Codex does not report: what an added or moved file replaces.
 */
function watchChange(change: FileChange) {
  const { path, kind, diff } = change;
  const target = kind.move_path ?? path;
  const found = readText(target);
  return async (applied: boolean) => {
    if (kind.type === 'delete') return [{ path, before: diff }];
    const [earlier, now] = await Promise.all([found, readText(target)]);
    const replaced = { path: target, before: applied && earlier === now ? null : earlier };
    if (kind.type === 'add') return [replaced];
    const before = now === null ? undefined : undo(now, editOf(change).patch);
    if (before === undefined) return applied ? [{ path, before: earlier }] : [];
    return target === path ? [{ path, before }] : [{ path, before }, replaced];
  };
}

/** Takes up a patch or a command that Codex has started and that has no open call. */
export function adoptUngated(talk: Conversation, threadId: string, item: Item): void {
  const { calls, port, cwd } = talk;
  // A patch that starts just after its step has ended was taken for one that Codex had refused.
  const hooked = calls.knows(item.id);
  const start = (facts: Omit<ToolRequest, 'callId'>) => {
    if (!hooked) talk.notice('warning', WARNING);
    const request = { ...facts, callId: item.id };
    return calls.start({ request, threadId, stage: 'running', ungated: true }, talk.parentOf(threadId));
  };
  if (item.type === 'commandExecution' && !hooked) {
    const { command } = item;
    const sandbox = talk.sandboxOf(threadId);
    start({ tool: 'Bash', title: command, action: { kind: 'command', command, cwd, sandbox } });
    if (sandbox !== 'read-only') port.emit({ type: 'ungated_command', id: item.id });
  }
  if (item.type === 'fileChange') {
    const title = item.changes.map(({ path }) => relative(cwd, path)).join(', ');
    const watches = item.changes.map(watchChange);
    const call = start({ tool: 'Edit', title, action: { kind: 'write', edits: item.changes.map(editOf) } });
    call.beforeEnd = async (applied) => {
      const files = await Promise.all(watches.map((watch) => watch(applied)));
      port.emit({ type: 'ungated_write', files: files.flat() });
    };
  }
}
