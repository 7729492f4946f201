import { readFile } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { eq } from 'drizzle-orm';
import type { Folder, Provider } from '../../contract/index.ts';
import { handOverNote, summarise } from '../../history/index.ts';
import type { Agent, AgentPort, AgentSpec, TurnInput, TurnOutcome } from '../../providers/index.ts';
import { asInFolder, frame } from '../../sessions/index.ts';
import { newId, systemClock, within } from '../../store/index.ts';
import type { Dependencies } from '../context.ts';
import type { Channel } from '../peer.ts';
import { hubAgent, runnerAgent } from '../protocol.ts';
import type { SentEvent } from '../reports.ts';
import { conversations } from '../tables.ts';
import type { AttemptChannel } from './attempt.ts';
import type { Joined } from './machines.ts';

const CLOSE_MS = 1000;
const REBUILT =
  "Your folder has been made afresh: the branch as it is now, with the card's changes that had reached Crewdeck. Your very last changes, ignored files and running processes may be gone, so look before you rely on them. If you had just given a verdict, give it again.";

interface Site {
  hub: Dependencies;
  machine: Joined;
  channel: AttemptChannel;
  folder: Folder;
  /** The checkout, and the directory for attachments, on the runner. */
  root: string;
  files: string;
}

/** An agent that runs on a runner. The port that it is given is the one of any other, so the one gate decides. */
export class RemoteAgent implements Agent {
  private readonly channel: Channel<typeof runnerAgent>;
  private readonly opened: Promise<unknown>;
  private readonly sessionId: string;
  /** Its program has none of what was said before. */
  private blank: boolean;
  private standing = '';
  private interrupted = false;

  /** `news` is given for a session's first agent in a checkout. */
  constructor(
    private readonly site: Site,
    provider: Provider,
    { hub: _, ...spec }: AgentSpec,
    private readonly port: AgentPort,
    private news: string[] | undefined,
  ) {
    const { hub, machine } = site;
    this.sessionId = spec.sessionId;
    const kept = hub.store.db.select().from(conversations).where(eq(conversations.sessionId, this.sessionId)).get();
    const nativeId = kept?.runnerId === machine.runnerId ? kept.nativeId : null;
    this.blank = !nativeId;
    if (this.blank) port.emit({ type: 'usage', counters: [], baseline: true });

    const name = newId('agent');
    this.channel = machine.peer.open(name, runnerAgent, hubAgent, {
      emit: (event) => this.hear(event),
      gate: (request, { signal }) => port.gate({ ...request, signal }),
      callTool: async ({ name, input }) => {
        const result = await port.callTool(name, input);
        this.channel.tell('standing', { recap: port.recap() });
        return result;
      },
      ask: (questions, { signal }) => port.ask(questions, signal),
      proposePlan: (plan, { signal }) => port.proposePlan(plan, signal),
    });
    const standing = { settings: port.settings(), nearLimit: port.nearLimit(), recap: [] };
    this.opened = site.channel.call('open', { channel: name, provider, spec: { ...spec, nativeId }, standing });
    this.opened.catch(() => {});
  }

  async run(input: TurnInput): Promise<TurnOutcome> {
    const { hub, machine } = this.site;
    this.interrupted = false;
    if (this.news) {
      hub.sessions.setMachine(this.sessionId, machine.name);
      this.port.emit({ type: 'notice', level: 'info', text: `Runs on ${machine.name}.` });
    }
    await this.opened;
    const sent = await this.withAttachments(this.brief(input));
    if (this.interrupted) return { type: 'stopped' };
    this.channel.tell('standing', { recap: this.port.recap() });
    const outcome = await this.channel.call('run', sent);
    if (outcome.type === 'failed')
      return { ...outcome, failure: { ...outcome.failure, message: `On ${machine.name}: ${outcome.failure.message}` } };
    [this.blank, this.news] = [false, undefined];
    return outcome;
  }

  async steer(input: TurnInput): Promise<boolean> {
    const sent = this.opened.then(() => this.withAttachments(input));
    return sent.then((ready) => this.channel.call('steer', ready)).catch(() => false);
  }

  interrupt(): void {
    this.interrupted = true;
    this.channel.tell('interrupt', null);
  }

  commands() {
    return this.opened.then(() => this.channel.call('commands', null));
  }

  rulesOn(command: string) {
    return this.channel.call('rulesOn', command);
  }

  async close(): Promise<void> {
    const closed = this.opened.then(() => this.channel.call('close', null)).catch(() => {});
    await within(systemClock, CLOSE_MS, closed);
    this.channel.close();
  }

  /** Keeps the runner's copy of the session's settings current. */
  refresh(): void {
    const standing = { settings: this.port.settings(), nearLimit: this.port.nearLimit() };
    if (JSON.stringify(standing) !== this.standing) this.channel.tell('standing', standing);
    this.standing = JSON.stringify(standing);
  }

  sever(): void {
    this.channel.close();
    this.port.emit({ type: 'exited' });
  }

  private hear(event: SentEvent): void {
    const { hub, machine, root, folder } = this.site;
    if (event.type === 'identified') {
      const kept = { runnerId: machine.runnerId, nativeId: event.nativeId };
      hub.store.db
        .insert(conversations)
        .values({ sessionId: this.sessionId, ...kept })
        .onConflictDoUpdate({ target: conversations.sessionId, set: kept })
        .run();
    } else if ('edits' in event && event.edits) {
      this.port.emit({ ...event, edits: asInFolder(root, folder.path).edits(event.edits) });
    } else this.port.emit(event);
  }

  /** A conversation stays on the machine that had it. Elsewhere the agent gets its first message again, and a record. */
  private brief(input: TurnInput): TurnInput {
    if (!this.blank && !this.news) return input;
    const { past, sessions } = this.site.hub;
    const items = past.itemsOf(this.sessionId);
    const worked = items.some(({ type }) => type === 'text' || type === 'tool');
    const notes = [...input.notes, ...(worked && this.news ? [REBUILT] : []), ...(this.news ?? [])];
    const [first] = items;
    const words = input.relayed?.words ?? input.text;
    if (!this.blank || first?.type !== 'message' || first.text === words) return { ...input, notes };
    const record = worked && handOverNote(summarise(items, sessions.get(this.sessionId).todos));
    const task = `Your task, as it was first given:\n\n${frame(first.from, first.text).text}`;
    const known = [...(record ? [record] : []), ...this.port.recap(), ...notes];
    // What the user has typed stays as it is, since it may be a slash command.
    if (!input.relayed) return { ...input, notes: [task, ...known] };
    const relayed = { ...input.relayed, words: `${words}\n\n${first.text}` };
    return { ...input, text: `${input.text}\n\n${task}`, relayed, notes: known };
  }

  private async withAttachments(input: TurnInput): Promise<TurnInput> {
    const { channel, files } = this.site;
    const attachments: TurnInput['attachments'] = [];
    for (const copy of input.attachments) {
      const path = [files, this.sessionId, basename(dirname(copy.path)), basename(copy.path)].join('/');
      await channel.call('attach', { path, data: await readFile(copy.path, 'base64') });
      attachments.push({ ...copy, path });
    }
    return { ...input, attachments };
  }
}
