import { describeRequest, formatSpend, type Item, type ParsedInput, type SessionExport } from '../contract/index.ts';
import { fenced } from '../sessions/index.ts';
import type { Context } from './context.ts';
import { speakerOf } from './summary.ts';

const literal = (line: string) => line.replace(/[\\`*_[\]<>&~]/g, '\\$&');
const blockQuote = (text: string) => text.replace(/^/gm, '> ');

function markdownOf(item: Item): string[] {
  switch (item.type) {
    case 'message':
      return [
        `## ${literal(speakerOf(item))}, ${new Date(item.at).toISOString().slice(0, 16).replace('T', ' ')} UTC`,
        item.text && blockQuote(item.text),
        ...item.attachments.map(({ name }) => `Attached: ${literal(name)}`),
      ];
    case 'text':
      return [item.text];
    case 'thinking':
      return [`*Thought:*\n${blockQuote(item.text)}`];
    case 'tool':
      return [
        `**${literal(item.name)}** ${literal(item.title)}${item.status === 'done' ? '' : ` (${item.status})`}`,
        item.input && item.input !== item.title ? fenced(item.input) : '',
        ...item.edits.map(({ path, patch }) => fenced(`--- ${path}\n+++ ${path}\n${patch.trimEnd()}`, 'diff')),
        item.output && fenced(item.output.trimEnd()),
      ];
    case 'decision':
      return [
        `**Asked** ${literal(describeRequest(item.request))}`,
        fenced(JSON.stringify({ request: item.request, outcome: item.outcome }, null, 2), 'json'),
      ];
    case 'compaction':
      return ['*The context was compacted.*'];
    case 'notice':
      return [blockQuote(literal(item.text))];
    case 'turn_end':
      return item.status === 'completed'
        ? []
        : [`*Turn ${item.status}.* ${literal(item.failure?.message ?? '')}`.trim()];
  }
}

function markdown({ session, folder, items }: SessionExport): string {
  const agent = [session.providerId, session.model ?? session.reportedModel].filter(Boolean).join('/');
  const facts = [`Agent: ${agent}`, `Folder: ${folder.path}`, `Cost: ${formatSpend(session)}`];
  const parts = items.map((item) => {
    const text = markdownOf(item).filter(Boolean).join('\n\n');
    return text && item.parent !== null ? blockQuote(text) : text;
  });
  const heading = [`# ${literal(session.title)}`, facts.map((fact) => `- ${literal(fact)}`).join('\n')];
  return [...heading, ...parts.filter(Boolean)].join('\n\n');
}

export function exportSession({ sessions, folders, past }: Context, { id, format }: ParsedInput<'session.export'>) {
  const session = sessions.get(id);
  const { name, path } = folders.get(session.folderId);
  const whole: SessionExport = { version: 1, session, folder: { name, path }, items: past.itemsOf(id) };
  const stem =
    session.title
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]{1,20}/gu)
      ?.slice(0, 6)
      .join('-') ?? id;
  return format === 'json'
    ? { fileName: `${stem}.json`, text: `${JSON.stringify(whole, null, 2)}\n` }
    : { fileName: `${stem}.md`, text: `${markdown(whole)}\n` };
}
