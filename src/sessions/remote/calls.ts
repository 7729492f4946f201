import { relative } from 'node:path';
import type * as z from 'zod';
import type { Found } from '../../changes/index.ts';
import type { FileEdit } from '../../contract/index.ts';
import { expandHome, fromDirectory, type Host, isInside } from '../../folders/index.ts';
import type { ToolRequest } from '../../providers/index.ts';

/** The agent programs put a longer result in a file on the hub, which the agent could not read. */
export const RESULT_CHARS = 30_000;

export interface Place {
  host: Host;
  root: string;
  /** The host that a file is read from: the session's attachments are on the hub. */
  sourceOf(path: string): Host;
}

interface Outcome {
  /** For the model. */
  text: string;
  /** For the transcript, where that differs. */
  shown?: string;
  edits?: FileEdit[];
  failed?: boolean;
}

/** A call that is ready for the gate. `perform` throws if the tool fails, and is given the file if the gate has read it. */
export interface Prepared extends Pick<ToolRequest, 'title' | 'action' | 'reason'> {
  perform(signal: AbortSignal, print: (text: string) => void, found: Found | undefined): Promise<Outcome>;
}

export interface RemoteTool<Schema extends z.ZodType = z.ZodType> {
  /** What the local tool of its kind is called in the transcript. */
  label: string;
  description: string;
  input: Schema;
  /** It changes a file. Such calls take turns, so that none builds on a version that another is replacing. */
  writes?: boolean;
  prepare(input: z.output<Schema>, place: Place): Prepared | Promise<Prepared>;
}

export const defineTool = <Schema extends z.ZodType>(tool: RemoteTool<Schema>): RemoteTool => tool;

/** The absolute path that an agent means, and how it is shown. */
export function locate({ host, root }: Place, named = ''): { path: string; title: string } {
  const expanded = expandHome(named, host.home).replace(/^(\.(\/+|$))+/, '');
  const path = expanded ? fromDirectory(root, expanded) : root;
  return { path, title: isInside(root, path) ? relative(root, path) || '.' : path };
}

/** As many of `lines` as a result can take. */
export function fitting(lines: string[]): string[] {
  let room = RESULT_CHARS;
  const over = lines.findIndex((line) => {
    room -= line.length + 1;
    return room < 0;
  });
  return over < 0 ? lines : lines.slice(0, over);
}
