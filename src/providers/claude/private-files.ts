import { dirname, join } from 'node:path';
import type { ToolAction } from '../../contract/index.ts';
import { isInside, resolvePath } from '../../folders/index.ts';

export interface PrivatePlaces {
  configDirectory: string;
  transcript: string;
  /** Absent where the program's memory is off. */
  memory: string | undefined;
}

export const toolResultsOf = (transcript: string) => join(transcript.replace(/\.jsonl$/, ''), 'tool-results');

/** Whether a call touches only a plan file, the memory, or this conversation's saved tool results. */
export async function isPrivate(action: ToolAction, places: PrivatePlaces): Promise<boolean> {
  const named = action.kind === 'read' ? action.paths[0] : action.kind === 'write' ? action.edits[0]?.path : undefined;
  if (!named) return false;
  const path = await resolvePath(named);
  const within = async (directory: string | undefined) => !!directory && isInside(await resolvePath(directory), path);
  return (
    (path.endsWith('.md') && dirname(path) === (await resolvePath(join(places.configDirectory, 'plans')))) ||
    (await within(places.memory)) ||
    (action.kind === 'read' && (await within(toolResultsOf(places.transcript))))
  );
}
