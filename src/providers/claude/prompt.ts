import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { SDKUserMessage } from '@anthropic-ai/claude-agent-sdk/core';
import type { TurnInput } from '../driver.ts';

type Block = Exclude<SDKUserMessage['message']['content'], string>[number];

const IMAGES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'] as const;
/** A larger file is left for the agent to read in parts. */
const INLINE_PDF_BYTES = 2 * 1024 * 1024;
const INLINE_TEXT_BYTES = 64 * 1024;

const aside = (text: string): Block => ({ type: 'text', text: `<system-reminder>\n${text}\n</system-reminder>` });

async function attach({ name, mediaType, path }: TurnInput['attachments'][number]): Promise<Block[]> {
  const label = aside(`The user attached ${JSON.stringify(name)}. A copy is at ${path}`);
  const bytes = await readFile(path);
  const image = IMAGES.find((type) => type === mediaType);
  const base64 = () => ({ type: 'base64', data: bytes.toString('base64') }) as const;
  if (image) return [label, { type: 'image', source: { ...base64(), media_type: image } }];
  if (bytes.toString('latin1', 0, 5) === '%PDF-') {
    if (bytes.length > INLINE_PDF_BYTES) return [label];
    return [label, { type: 'document', source: { ...base64(), media_type: 'application/pdf' } }];
  }
  const isText = bytes.length <= INLINE_TEXT_BYTES && isUtf8(bytes) && !bytes.includes(0);
  return isText ? [label, { type: 'text', text: `<attachment>\n${bytes}\n</attachment>` }] : [label];
}

/**
 * The typed text comes last, which is where the program looks for a slash command and for `@file`. In a `remote` folder
 * it would take that file from the hub, so there only a slash command is left to it.
 */
export async function composeMessage({ text, attachments, notes, relayed }: TurnInput, remote = false) {
  const asWritten = relayed || (remote && !text.trimStart().startsWith('/'));
  const attached = await Promise.all(attachments.map(attach));
  const typed: Block[] = text.trim() ? [{ type: 'text', text }] : [];
  return {
    type: 'user',
    uuid: randomUUID(),
    ...(asWritten && { client_composed: true }),
    ...(!relayed && { origin: { kind: 'human' } }),
    parent_tool_use_id: null,
    message: { role: 'user', content: [...notes.map(aside), ...attached.flat(), ...typed] },
  } satisfies SDKUserMessage;
}
