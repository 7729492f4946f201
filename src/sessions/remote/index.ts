import { mkdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { type Folder, messageOf } from '../../contract/index.ts';
import { isInside } from '../../folders/index.ts';
import {
  type AgentEvent,
  type AgentPort,
  OWN_TOOL_PREFIX,
  type ToolResult,
  type ToolSpec,
  type Workplace,
} from '../../providers/index.ts';
import { createSerial, newId } from '../../store/index.ts';
import type { Core } from '../core.ts';
import { NO_TURN } from '../gate/gate.ts';
import type { Turn } from '../turn.ts';
import type { Place, RemoteTool } from './calls.ts';
import { edit, read, remove, write } from './files.ts';
import { remoteInstructions } from './instructions.ts';
import { grep, list } from './search.ts';
import { shell } from './shell.ts';

const TOOLS = new Map<string, RemoteTool>(
  Object.entries({ read, write, edit, delete: remove, list, grep, shell }).map(([name, tool]) => [
    `remote_${name}`,
    tool,
  ]),
);

const SPECS = [...TOOLS].map(([name, { description, input }]): ToolSpec => {
  const { $schema: _, ...schema } = z.toJSONSchema(input, { io: 'input' });
  return { name, description, inputSchema: { ...schema, type: 'object' } };
});

const ownName = (tool: string) => (tool.startsWith(OWN_TOOL_PREFIX) ? tool.slice(OWN_TOOL_PREFIX.length) : '');

/**
 * What an agent in a remote folder gets in place of its program's file and shell tools. The program reports each as a
 * call of an MCP tool; that report is dropped, and the call is shown and gated as the read, write or command that it is.
 */
export async function openRemote(core: Core, sessionId: string, folder: Folder, inner: AgentPort) {
  const { folders, runner, attachments } = core;
  const host = folders.hostOf(folder);
  const place: Place = {
    host,
    root: folder.path,
    sourceOf(path) {
      const copies = attachments.directoryOf(sessionId);
      return copies && isInside(copies, resolve(path)) ? folders.hostOf({ connectionId: null, home: null }) : host;
    },
  };
  /** The calls that the program has announced. One is `taken` once it has arrived here. */
  const announced = new Map<string, Extract<AgentEvent, { type: 'tool_started' }> & { taken?: boolean }>();
  const running = new Set<Promise<unknown>>();
  const serially = createSerial();

  /** The subagent's call under which a call belongs. */
  function parentOf(name: string, input: unknown): string | undefined {
    const open = [...announced.values()].filter((call) => ownName(call.name) === name && !call.taken);
    const call = open.findLast((one) => one.input === JSON.stringify(input, null, 2)) ?? open.at(-1);
    if (call) call.taken = true;
    return call?.parentId;
  }

  async function perform(turn: Turn, tool: RemoteTool, input: unknown, parentId?: string): Promise<ToolResult> {
    const { signal } = turn;
    const id = newId('call');
    // By now another turn may have begun.
    const emit: AgentPort['emit'] = (event) => void (runner.turnOf(sessionId) === turn && inner.emit(event));
    const shown = {
      type: 'tool_started',
      id,
      name: tool.label,
      parentId,
      input: JSON.stringify(input, null, 2),
    } as const;
    let started = false;
    try {
      const parsed = tool.input.safeParse(input);
      if (!parsed.success) throw new Error(z.prettifyError(parsed.error));
      const { perform, ...request } = await tool.prepare(parsed.data, place);
      const { title, action } = request;
      const command = action.kind === 'command' ? action.command : undefined;
      const edits = action.kind === 'write' ? action.edits : undefined;
      emit({ ...shown, title, kind: action.kind, edits, input: command ?? (edits ? '' : shown.input) });
      started = true;
      const programRules = command ? await turn.agent?.rulesOn?.(command) : undefined;
      if (programRules === 'deny') throw new Error("The user's own rules for this program forbid this command.");
      signal.throwIfAborted();
      const verdict = await inner.gate({ ...request, callId: id, tool: tool.label, programRules });
      signal.throwIfAborted();
      if (verdict.type === 'deny') {
        emit({ type: 'tool_ended', id, ok: false, output: verdict.reason });
        return { text: verdict.reason, isError: true, denied: true };
      }
      const found = (await turn.changes)?.found?.(id);
      const outcome = await perform(signal, (delta) => emit({ type: 'tool_output', id, delta }), found);
      emit({
        type: 'tool_ended',
        id,
        ok: !outcome.failed,
        output: outcome.shown ?? outcome.text,
        edits: outcome.edits,
      });
      return { text: outcome.text, isError: !!outcome.failed };
    } catch (error) {
      // The end of the turn marks the call as cancelled.
      if (signal.aborted) return { text: NO_TURN.reason, isError: true };
      const text = messageOf(error);
      if (!started) emit({ ...shown, kind: tool.writes ? 'write' : 'other', title: String(Object(input).path ?? '') });
      emit({ type: 'tool_ended', id, ok: false, output: text });
      return { text, isError: true };
    }
  }

  const port: AgentPort = {
    ...inner,
    emit(event) {
      if (event.type === 'tool_started' && TOOLS.has(ownName(event.name))) {
        announced.set(event.id, { ...announced.get(event.id), ...event });
        return;
      }
      const call = event.type === 'tool_ended' && announced.get(event.id);
      if (call) {
        announced.delete(call.id);
        if (call.taken) return;
        // The program has turned this one down itself, so its report is the only one.
        inner.emit(call);
      }
      inner.emit(event);
    },
    async gate(request) {
      if (TOOLS.has(ownName(request.tool))) return { type: 'allow' };
      if (request.action.kind === 'other') return inner.gate(request);
      // The gate would judge it by the host's disk, and the program would carry it out on the hub's.
      return {
        type: 'deny',
        reason:
          'This folder is remote, so local files and commands are off. Use remote_edit, remote_write and the other remote tools.',
      };
    },
    async callTool(name, input) {
      const tool = TOOLS.get(name);
      if (!tool) return inner.callTool(name, input);
      const turn = runner.turnOf(sessionId);
      if (!turn) return { text: NO_TURN.reason, isError: true };
      const parentId = parentOf(name, input);
      const work = () => perform(turn, tool, input ?? {}, parentId);
      const call = tool.writes ? serially('write', work) : work();
      running.add(call);
      return call.finally(() => running.delete(call));
    },
  };

  const cwd = join(core.dataDir, 'remote', folder.id);
  const hostName = core.connections.get(folder.connectionId ?? '').name;
  const [instructions] = await Promise.all([
    remoteInstructions(host, hostName, folder.path),
    mkdir(cwd, { recursive: true }),
  ]);
  const workplace: Omit<Workplace, 'tools'> = { cwd, trusted: false, instructions, remote: true };
  /** Resolves once no call is at work on the host any more. */
  const settled = () => Promise.all(running);
  return { port, workplace, tools: SPECS, settled };
}
