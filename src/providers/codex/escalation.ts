import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { text } from 'node:stream/consumers';

const TAIL_BYTES = 256 * 1024;
const JUSTIFICATION = /justification"?\s*:\s*("(?:[^"\\]|\\.)*")/;

async function latestCalls(transcript: string): Promise<{ call_id: string; input?: string; arguments?: string }[]> {
  const start = Math.max(0, (await stat(transcript)).size - TAIL_BYTES);
  // The first and the last line may be cut.
  const lines = (await text(createReadStream(transcript, { start }))).split('\n').slice(1, -1);
  return lines
    .filter((line) => /"type":"(custom_tool|function)_call"/.test(line))
    .map((line) => JSON.parse(line).payload);
}

/**
 * Whether the model wants a command to leave the sandbox. The hook is not told, so this looks at the model's own words
 * in Codex's transcript. It only saves the user a second question: a miss is caught by Codex's approval request.
 */
export async function foreseeEscalation(
  transcript: string | null,
  callId: string,
  command: string,
): Promise<{ reason?: string } | undefined> {
  if (!transcript) return undefined;
  try {
    const calls = (await latestCalls(transcript)).reverse();
    const direct = calls.find((call) => call.call_id === callId)?.arguments;
    const scripted = calls.flatMap((call) => call.input?.split('exec_command(') ?? []);
    const words = direct ?? scripted.find((part) => part.includes(JSON.stringify(command)));
    if (!words || !/sandbox_permissions"?\s*:\s*.require_escalated/.test(words)) return undefined;
    return { reason: JSON.parse(JUSTIFICATION.exec(words)?.[1] ?? 'null') ?? undefined };
  } catch {
    return undefined;
  }
}
