import { type Item, type ItemBody, limits, oneLine, type ToolCall } from '../../contract/index.ts';
import { type AgentEvent, SUBAGENT_TOOL } from '../../providers/index.ts';
import { CappedText } from '../../text/index.ts';
import { capEdits, capText } from './cap.ts';
import { labelOf } from './own-tools.ts';
import type { Streams, TextItem } from './streams.ts';
import type { Transcripts } from './transcripts.ts';

type Event<Type extends AgentEvent['type']> = Extract<AgentEvent, { type: Type }>;

interface OpenCall {
  item: ToolCall & Item;
  output: CappedText;
  changed: boolean;
}

const TITLE_CHARS = 300;

/** What the transcript keeps of a call's start. */
export function factsOf(call: Omit<Event<'tool_started'>, 'type' | 'id'>) {
  const { name, title } = labelOf(call);
  return {
    name,
    kind: call.kind,
    ...(name === SUBAGENT_TOOL && { subagent: true as const }),
    title: oneLine(title, TITLE_CHARS),
    input: capText(call.input),
    edits: capEdits(call.edits ?? []),
  };
}

/** Writes one running turn into the transcript. */
export class Recorder {
  private readonly texts = new Map<string, TextItem>();
  private readonly calls = new Map<string, OpenCall>();
  private readonly callNumbers = new Map<string, number>();
  private readonly denied = new Set<string>();

  constructor(
    private readonly transcripts: Transcripts,
    private readonly streams: Streams,
    private readonly sessionId: string,
    private readonly turnId: string,
  ) {}

  /** The texts that are being written, which are ahead of what is stored. */
  get openTexts(): TextItem[] {
    return [...this.texts.values()];
  }

  get runningCall(): ToolCall | undefined {
    return [...this.calls.values()].at(-1)?.item;
  }

  add<Body extends ItemBody>(body: Body, parentId?: string): Body & Item {
    return this.transcripts.add(this.sessionId, this.turnId, body, this.callNumbers.get(parentId ?? '') ?? null);
  }

  /** False if the text has not been started. */
  appendText({ id, delta }: Event<'text'>): boolean {
    const item = this.texts.get(id);
    if (!item) return false;
    const offset = item.text.length;
    const text = delta.slice(0, limits.replyChars - offset);
    if (!text) return true;
    item.text += text;
    this.streams.delta(this.sessionId, item.n, offset, text);
    this.streams.tail(this.sessionId, item);
    this.streams.saveSoon(this.save);
    return true;
  }

  startText({ id, kind, delta, parentId }: Event<'text'>): void {
    const item = this.add({ type: kind, text: delta.slice(0, limits.replyChars), streaming: true }, parentId);
    this.texts.set(id, item);
    this.streams.tail(this.sessionId, item);
  }

  endText(id: string): TextItem | undefined {
    const item = this.texts.get(id);
    if (!item) return undefined;
    this.texts.delete(id);
    this.transcripts.change(this.sessionId, { ...item, streaming: false });
    if (item.text.length === limits.replyChars) {
      this.add({
        type: 'notice',
        level: 'warning',
        text: `The text above was cut at ${limits.replyChars} characters.`,
      });
    }
    return item;
  }

  startCall({ id, parentId, ...event }: Event<'tool_started'>): void {
    const facts = factsOf(event);
    const open = this.calls.get(id);
    if (open) {
      this.transcripts.change(this.sessionId, Object.assign(open.item, facts));
    } else if (!this.callNumbers.has(id)) {
      const item = this.add<ToolCall>({ type: 'tool', ...facts, output: '', status: 'running' }, parentId);
      this.calls.set(id, { item, output: new CappedText(), changed: false });
      this.callNumbers.set(id, item.n);
    }
  }

  appendOutput({ id, delta }: Event<'tool_output'>): void {
    const call = this.calls.get(id);
    if (!call) return;
    call.output.append(delta);
    call.changed = true;
    this.streams.saveSoon(this.save);
  }

  /** Makes the call show as denied, where the program would report it as failed. */
  markDenied(callId: string): void {
    this.denied.add(callId);
  }

  endCall({ id, ok, output, edits }: Event<'tool_ended'>): ToolCall | undefined {
    const call = this.calls.get(id);
    if (!call) return undefined;
    this.calls.delete(id);
    const item: ToolCall & Item = {
      ...call.item,
      status: ok ? 'done' : this.denied.has(id) ? 'denied' : 'failed',
      output: output === undefined ? String(call.output) : capText(output),
      edits: edits ? capEdits(edits) : call.item.edits,
    };
    this.transcripts.change(this.sessionId, item);
    return item;
  }

  /** Stores all that has come, and takes no more. */
  close(): void {
    this.save();
    this.texts.clear();
    this.calls.clear();
  }

  private readonly save = (): void => {
    for (const item of this.texts.values()) this.transcripts.save(this.sessionId, item);
    for (const call of this.calls.values()) {
      if (call.changed)
        this.transcripts.change(this.sessionId, Object.assign(call.item, { output: String(call.output) }));
      call.changed = false;
    }
  };
}
