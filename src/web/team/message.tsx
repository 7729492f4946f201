import { Bot, Plug, Radio } from 'lucide-react';
import { CHAT_REFERENCE, type Sender } from '../../contract/index.ts';
import { useBoard } from '../data/live.ts';
import { ViewLink } from '../shell/view-link.tsx';
import { LongText } from '../transcript/long-text.tsx';
import Markdown from '../transcript/markdown.tsx';
import { cx } from '../ui/classes.ts';
import { useScene } from './hooks.ts';
import { relayNames } from './looks.ts';

type Other = Exclude<Sender, { type: 'user' }>;

/** A longer message of the user's is folded, and shown as it was typed. */
const LINKED_CHARS = 1400;

/** A link to a session or task by its present name. `otherwise` names one that the board does not list. */
export function PeerLink({ id, otherwise }: { id: string; otherwise: string }) {
  const name = useScene(({ names }) => names.get(id));
  const isTask = useBoard(({ tasks }) => tasks.some((task) => task.id === id));
  return (
    <ViewLink
      view={{ name: isTask ? 'task' : 'chat', id }}
      className="font-medium text-ink underline decoration-line-strong underline-offset-2 hover:decoration-current"
    >
      {name ?? otherwise}
    </ViewLink>
  );
}

export function SenderLine({ from }: { from: Other }) {
  const about = useScene(({ names }) => from.type === 'hub' && from.about && names.has(from.about) && from.about);
  const Icon = { hub: Radio, agent: Bot, outside: Plug }[from.type];
  return (
    <span className="flex min-w-0 items-center gap-1.5 text-muted text-xs leading-6">
      <Icon size={13} aria-hidden />
      <span className="truncate">
        {from.type === 'outside' && `From the outside program ${from.name}`}
        {from.type === 'hub' && (
          <>
            From Crewdeck{about && ', about '}
            {about && <PeerLink id={about} otherwise="" />}
          </>
        )}
        {from.type === 'agent' && (
          <>
            {relayNames[from.kind]} from the agent <PeerLink id={from.sessionId} otherwise={from.title} />
          </>
        )}
      </span>
    </span>
  );
}

/** What an agent or the hub wrote, which must never pass for the user's words. */
export function RelayedMessage({ from, text, at }: { from: Other; text: string; at: number }) {
  const below = from.type === 'agent' && (from.kind === 'prompt' || from.kind === 'result');
  const edge = from.type !== 'agent' ? 'border-l-muted' : below ? 'border-l-subchat' : 'border-l-pipe';
  return (
    <div
      title={new Date(at).toLocaleString()}
      className={cx('rounded-r-lg border-l-2 bg-sunken px-3 pt-0.5 pb-1.5', edge)}
    >
      <SenderLine from={from} />
      <Markdown text={text} />
    </div>
  );
}

/** The user's text, with each chat that it references as a link. */
export function UserText({ text }: { text: string }) {
  const references = text.length > LINKED_CHARS ? [] : [...text.matchAll(CHAT_REFERENCE)];
  if (references.length === 0) return <LongText text={text} />;
  const ends = references.map(({ index, 0: whole }) => index + whole.length);
  return (
    <p className="wrap-anywhere whitespace-pre-wrap normal-nums">
      {references.map(({ index, 1: title = '', 2: id = '' }, place) => (
        <span key={index}>
          {text.slice(ends[place - 1] ?? 0, index)}
          <PeerLink id={id} otherwise={title} />
        </span>
      ))}
      {text.slice(ends.at(-1))}
    </p>
  );
}
