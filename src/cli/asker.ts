import { createInterface, type Interface } from 'node:readline';
import { type Approval, describeGrant, type Question, Refusal } from '../contract/index.ts';
import type { Connection } from './connection.ts';
import { describeInFull } from './describe.ts';
import { note, plain, visible } from './output.ts';

/** Numbers stand for options; anything else is the user's own answer. */
export function answersFrom(typed: string, { options, multiple }: Question): string[] {
  const chosen = typed
    .split(/[\s,]+/)
    .map((word) => (/^\d+$/.test(word) ? options[Number(word) - 1]?.label : undefined));
  const labels = chosen.filter((label) => label !== undefined);
  return labels.length === chosen.length && (multiple || labels.length === 1) ? labels : [typed];
}

/** Puts a session's approvals to the person at the terminal, one at a time. */
export class Asker {
  private reader: Interface | undefined;
  private ended = false;
  /** Lines from a pipe, which come before their questions. What is typed ahead at a terminal answers nothing. */
  private readonly piped: string[] = [];
  private onLine: ((line: string | undefined) => void) | undefined;
  private readonly open = new Map<string, AbortController>();
  private asking: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly hub: Connection,
    private readonly onError: (error: unknown) => void,
  ) {
    if (process.stdin.isTTY) this.listen();
  }

  /** `asker`: the title of the session that asks, unless it is the one on the terminal. */
  ask(approval: Approval, asker?: string): void {
    if (this.open.has(approval.id)) return;
    const settled = new AbortController();
    this.open.set(approval.id, settled);
    this.asking = this.asking
      .then(() => this.answer(approval, asker, settled.signal))
      .catch((error: unknown) => {
        const answeredElsewhere = settled.signal.aborted || (error instanceof Refusal && error.code === 'conflict');
        if (!answeredElsewhere) this.onError(error);
      });
  }

  settled(approvalId: string): void {
    this.open.get(approvalId)?.abort();
  }

  close(): void {
    for (const settled of this.open.values()) settled.abort();
    this.reader?.close();
  }

  private listen(): void {
    if (this.reader) return;
    this.ended = process.stdin.readableEnded;
    this.reader = createInterface({ input: process.stdin, terminal: false })
      .on('line', (line) => (this.onLine ? this.onLine(line) : process.stdin.isTTY || this.piped.push(line)))
      // A terminal that is closed fails the read, and sends a signal.
      .on('error', () => {})
      .on('close', () => {
        this.ended = true;
        this.onLine?.(undefined);
      });
  }

  /** Undefined: there is no more input. */
  private async readLine(prompt: string, signal: AbortSignal): Promise<string | undefined> {
    this.listen();
    process.stderr.write(plain(prompt));
    const line = await new Promise<string | undefined>((resolve) => {
      const give = (value: string | undefined) => {
        if (this.onLine === give) this.onLine = undefined;
        resolve(value);
      };
      if (this.piped.length > 0 || this.ended) return give(this.piped.shift());
      this.onLine = give;
      signal.addEventListener('abort', () => give(undefined));
    });
    if (line === undefined || !process.stdin.isTTY) note('');
    signal.throwIfAborted();
    return line?.trim();
  }

  private async answer({ id, request }: Approval, asker: string | undefined, signal: AbortSignal): Promise<unknown> {
    signal.throwIfAborted();
    if (asker) note(`\n"${visible(asker)}" asks:`);
    const { call } = this.hub;
    if (request.type === 'question') {
      const answers = [];
      for (const question of request.questions) {
        note(`\n${describeInFull({ type: 'question', questions: [question] })}`);
        let typed: string | undefined = '';
        while (typed === '') typed = await this.readLine('Your answer: ', signal);
        if (typed === undefined) return this.unattended(id);
        answers.push(answersFrom(typed, question));
      }
      return call('approval.allow', { id, answers });
    }

    note(`\n${describeInFull(request)}`);
    const grants = request.type === 'tool' ? request.grants : [];
    const always =
      grants.length > 0 ? `, [a]lways allow ${visible(grants.map(describeGrant).join(' and '))} in this session` : '';
    for (;;) {
      const typed = await this.readLine(`Allow? [y]es${always}, [n]o and a reason: `, signal);
      if (typed === undefined) return this.unattended(id);
      if (/^y(es)?$/i.test(typed)) return call('approval.allow', { id });
      if (always && /^a(lways)?$/i.test(typed)) return call('approval.allow', { id, always: 'session' });
      const denial = /^no?\b[\s,:.]*(.*)$/i.exec(typed);
      if (denial) return call('approval.deny', { id, reason: denial[1] });
    }
  }

  private async unattended(id: string): Promise<void> {
    if (!this.hub.temporary)
      return note(`Waiting for an answer in the inbox, or from \`crewdeck approval allow ${id}\`.`);
    note('Denied, as there is no terminal to ask on. Use `crewdeck rule add` or --approval instant to allow it.');
    await this.hub.call('approval.deny', { id, reason: 'nobody is there to answer' });
  }
}
