import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { SlashCommand } from '../../contract/index.ts';
import type { TurnInput } from '../driver.ts';
import type { Skill, UserInput } from './protocol.ts';
import type { AppServer } from './server.ts';

/** Codex refuses more text than this in one message. */
const MAX_CHARS = 2 ** 20;
const EXCERPT_CHARS = 8000;
const IMAGE = /^image\/(png|jpeg|gif|webp)$/;
const INIT =
  'Study this repository and write a short AGENTS.md for those who work on it: its layout, how to build and test it, and its conventions. If there is one already, improve it.';

const BUILT_IN: SlashCommand[] = [
  { name: 'compact', description: 'Summarise the conversation to free up context', argumentHint: '' },
  { name: 'review', description: 'Review the uncommitted changes, or what you name', argumentHint: '[instructions]' },
  { name: 'init', description: 'Write an AGENTS.md for this repository', argumentHint: '' },
];

/** The request that starts a turn. */
export type Opening =
  | { method: 'turn/start'; params: { input: UserInput[] } }
  | { method: 'thread/compact/start' | 'review/start'; params: object };

export const saying = (text: string): Opening => ({
  method: 'turn/start',
  params: { input: [{ type: 'text', text }] },
});

/** Turns the user's messages into Codex's requests. */
export class Composer {
  private readonly directories: string[] = [];

  constructor(private readonly cwd: string) {}

  async commands(server: AppServer): Promise<SlashCommand[]> {
    const skills = (await this.skills(server)).filter(({ name }) => !BUILT_IN.some((own) => own.name === name));
    return [...BUILT_IN, ...skills.map(({ name, description }) => ({ name, description, argumentHint: '' }))];
  }

  async compose(server: AppServer, { text, attachments, relayed }: TurnInput): Promise<Opening> {
    const [, name, rest = ''] = (!relayed && /^\/(\S+)\s*([\s\S]*)$/.exec(text)) || [];
    if (name === 'compact') return { method: 'thread/compact/start', params: {} };
    if (name === 'review') {
      const target = rest ? { type: 'custom', instructions: rest } : { type: 'uncommittedChanges' };
      return { method: 'review/start', params: { target } };
    }
    const skill = name && (await this.skills(server)).find((skill) => skill.name === name);
    const words = name === 'init' ? `${INIT} ${rest}` : skill ? `$${name} ${rest}` : text;
    const files = attachments.filter(({ mediaType }) => !IMAGE.test(mediaType));
    const whole = [words, ...files.map(({ name, path }) => `Attached file ${JSON.stringify(name)}: ${path}`)];
    const input: UserInput[] = [{ type: 'text', text: await this.fit(whole.join('\n\n')) }];
    for (const image of attachments) if (!files.includes(image)) input.push({ type: 'localImage', path: image.path });
    if (skill) input.push({ type: 'skill', name: skill.name, path: skill.path });
    return { method: 'turn/start', params: { input } };
  }

  async close(): Promise<void> {
    await Promise.all(this.directories.map((directory) => rm(directory, { recursive: true, force: true })));
  }

  private async skills(server: AppServer): Promise<Skill[]> {
    const { data } = await server.call('skills/list', { cwds: [this.cwd], forceReload: true });
    return data.flatMap(({ skills }) => skills).filter(({ enabled }) => enabled);
  }

  private async fit(text: string): Promise<string> {
    if (text.length <= MAX_CHARS) return text;
    const directory = await mkdtemp(join(tmpdir(), 'crewdeck-message-'));
    this.directories.push(directory);
    const path = join(directory, 'message.txt');
    await writeFile(path, text);
    const gap = `[This message has ${text.length} characters, too many to send. Read the whole of it in ${path}]`;
    return [text.slice(0, EXCERPT_CHARS), gap, text.slice(-EXCERPT_CHARS)].join('\n\n');
  }
}
