import { readFile } from 'node:fs/promises';
import type { ContentBlock } from '@agentclientprotocol/sdk';
import type { TurnInput } from '../driver.ts';

const IMAGE = /^image\/(png|jpeg|gif|webp)$/;
const PLAN_HEADING = /^#+ *Plan *$/im;

export const PLAN_NOTE =
  'This session is in plan mode: read, and change nothing. When your plan is ready, end your turn with it, under the heading "# Plan". The user will then accept it or ask for changes.';
export const PLAN_ACCEPTED = 'The user accepted the plan, and this session is now in act mode. Carry the plan out.';
export const LEFT_PLAN = 'This session has left plan mode.';

const saying = (text: string): ContentBlock => ({ type: 'text', text });
export const fromHub = (notes: string[]): ContentBlock => saying(`<crewdeck>\n${notes.join('\n\n')}\n</crewdeck>\n\n`);

/** What follows the heading that `PLAN_NOTE` asks for. */
export const planIn = (message: string): string | undefined =>
  message.split(PLAN_HEADING).slice(1).join('').trim() || undefined;

/** An agent looks for a slash command at the very start, so a relayed message always has the hub's words before it. */
export async function compose(
  { text, attachments, relayed }: TurnInput,
  notes: string[],
  takesImages: boolean,
): Promise<ContentBlock[]> {
  const files = attachments.map(
    async ({ name, mediaType, path }): Promise<ContentBlock> =>
      takesImages && IMAGE.test(mediaType)
        ? { type: 'image', mimeType: mediaType, data: await readFile(path, 'base64') }
        : mediaType.startsWith('text/') || mediaType === 'application/json'
          ? saying(`\n\nAttached file ${JSON.stringify(name)}:\n${await readFile(path, 'utf8')}`)
          : saying(`\n\nAttached file ${JSON.stringify(name)}: ${path}`),
  );
  const preface = notes.length > 0 ? [fromHub(notes)] : relayed ? [fromHub(['A message has arrived.'])] : [];
  return [...preface, ...(text ? [saying(text)] : []), ...(await Promise.all(files))];
}
