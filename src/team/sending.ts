import { and, eq, inArray, isNotNull, or } from 'drizzle-orm';
import { type Handlers, type Output, Refusal, type RelayKind, type Session } from '../contract/index.ts';
import { borrowed, outOfReach, targetOf } from './access.ts';
import type { Context } from './context.ts';
import { type Hop, whyHeld } from './loop-guard.ts';
import { reachable } from './reach.ts';
import { between, type Draft, type RelayRow } from './relays.ts';
import { assertRoomForSubagent } from './subagents.ts';
import { relays as table } from './tables.ts';
import { listConcerns, named } from './wording.ts';

const MAX_HELD = 10;
const isHeld = eq(table.status, 'held');

interface Plan {
  kind: RelayKind;
  /** The delegation on which it is the first report. */
  reportsOn?: RelayRow;
  /** The reasons to ask the user. */
  concerns: string[];
}

/** `agent_send`, and the relays that the loop guard holds. */
export function createSending(context: Context) {
  const { store, clock, directory, relays, endings, memory, settings } = context;

  /** The agent whose words set off what a session is doing now, whatever answers of its own helpers came between. */
  function worksFor(id: string): string | undefined {
    const isAsk = ({ from, to, kind }: RelayRow) =>
      to === id &&
      (kind === 'delegation' || kind === 'prompt' || kind === 'message') &&
      !directory.lineOf(from).includes(id);
    return relays.chainTo(memory.of(id).causeId).find(isAsk)?.from;
  }

  function planOf(sender: Session, target: Session, expectReport: boolean): Plan {
    const eitherWay = or(and(between(target.id, sender.id), isNotNull(table.turnId)), between(sender.id, target.id));
    const asks = relays.where(eitherWay, inArray(table.kind, ['delegation', 'prompt']), eq(table.status, 'sent'));
    const theirs = asks.filter(({ from, kind }) => from === target.id && kind === 'delegation');
    // A report that comes after the hub's notice is still one, until a later delegation takes that one's place.
    const reportsOn = theirs.find(({ open }) => open) ?? theirs.at(-1);
    if (reportsOn && !reportsOn.reported) return { kind: 'report', reportsOn, concerns: [] };
    const answers = asks.at(-1)?.from === target.id && worksFor(sender.id) === target.id;
    if (answers || target.id === sender.parentId) return { kind: 'message', concerns: [] };
    const concerns = [...outOfReach(context, sender, target), ...borrowed(context, sender, target)];
    if (target.parentId === sender.id && expectReport) return { kind: 'prompt', concerns };
    const isLead = target.kind === 'brain' || target.id === directory.rootOf(sender.id).teamId;
    const mayWait = expectReport && !isLead && !waitsOn(target.id, sender.id);
    return { kind: mayWait ? 'delegation' : 'message', concerns };
  }

  /** Directly or through others. Waiting on such a session in turn would never end. */
  const waitsOn = (waiter: string, awaited: string) =>
    reachable([waiter], (id) => relays.open('from', id).map(({ to }) => to)).has(awaited);

  const held = directory.standingApprovals('relay', (id, outcome) => {
    const { from, to, kind } = relays.get(id);
    if (outcome.type === 'allowed') {
      if (kind === 'delegation' && waitsOn(to, from)) relays.update(id, { kind: 'message' });
      relays.release(id, true);
    } else {
      relays.update(id, { status: 'dropped' });
      const dropped = `The user dropped your held message to ${named(directory.get(to))}`;
      const reason = outcome.type === 'denied' && !directory.get(from).archived && outcome.reason;
      if (reason) directory.post(from, { type: 'hub', about: to }, `${dropped}: ${reason}`, { owed: true });
      else memory.mention(from, `${dropped}. Do not send it again.`);
    }
    endings.review(from);
  });

  /** Towards others, an agent and its subagents are one sender, or each new subagent would start the counts again. */
  function asCounted(hop: Hop): Hop {
    const [from = hop.from, to = hop.to] = [hop.from, hop.to].map((id) => directory.lineOf(id).at(-1));
    return from === to ? hop : { ...hop, from, to };
  }

  function reasonToHold({ from, to }: Draft): string | undefined {
    if (relays.where(between(from, to), isHeld).length > 0) return 'an earlier message to that agent is still held';
    // How many a brain directs is its orchestrator's to limit.
    const own = directory.get(from).kind === 'brain' && { relaysPerSender: Number.POSITIVE_INFINITY };
    return whyHeld(relays.counted().map(asCounted), asCounted({ from, to, at: clock.now() }), {
      ...settings(),
      ...own,
    });
  }

  function hold(draft: Draft, reason: string, concerns: string[]): Output<'agent_send'> {
    if (relays.where(eq(table.from, draft.from), isHeld).length >= MAX_HELD) {
      throw new Refusal('conflict', `Not sent: ${MAX_HELD} of your messages already wait for the user. End your turn.`);
    }
    const { title } = directory.get(draft.to);
    const also = concerns.length > 0 ? ` ${listConcerns(title, concerns)}` : '';
    held.open(draft.from, relays.hold(draft), {
      title: `Release a held message to "${title}"?`,
      detail: `The loop guard held it: ${reason}.${also}\n\n${draft.text}`,
      yes: 'Release',
      no: 'Drop',
    });
    const detail = `The loop guard holds this message for the user to release or drop: ${reason}. Do not send it again or by another way.`;
    return { status: 'held', detail };
  }

  function deliver(draft: Draft, { kind, reportsOn }: Plan): Output<'agent_send'> {
    if (kind === 'prompt') assertRoomForSubagent(context, draft.from, draft.to);
    relays.send({ ...draft, counted: !reportsOn });
    if (reportsOn) {
      relays.update(reportsOn.id, { reported: true });
      const answered = relays.open('to', draft.from).filter(({ from, turnId }) => from === draft.to && turnId);
      for (const delegation of answered) relays.close(delegation);
    }
    const { mailboxPaused, turn } = directory.get(draft.to);
    const when = mailboxPaused
      ? 'That agent was stopped or has failed, so the message waits until the user lets it go on.'
      : `That agent gets it ${turn ? 'after its turn' : 'now'}.`;
    const waits = kind === 'delegation' || kind === 'prompt';
    return { status: 'sent', detail: waits ? `${when} Its answer will wake you.` : when };
  }

  const handlers = {
    agent_send: async ({ targetChatId, message: text, expectReport }, { sessionId: from }) => {
      const agreed: string[] = [];
      // All of it may have changed while the user was being asked.
      for (;;) {
        const target = targetOf(context, targetChatId, 'targetChatId');
        const problem =
          target.id === from ? 'you cannot send to yourself' : target.archived && 'that agent is archived';
        if (problem) throw new Refusal('invalid', `targetChatId: ${problem}.`, 'targetChatId');
        const plan = planOf(directory.get(from), target, expectReport);
        const draft = { from, to: target.id, kind: plan.kind, text };
        const concerns = plan.concerns.filter((concern) => !agreed.includes(concern));
        const reason = !plan.reportsOn && reasonToHold(draft);
        if (reason) return store.transaction(() => hold(draft, reason, concerns));
        if (concerns.length === 0) return store.transaction(() => deliver(draft, plan));
        await directory.confirm(from, {
          title: `Send a message to "${target.title}"?`,
          detail: `${listConcerns(target.title, concerns)}\n\n${text}`,
          yes: 'Send',
          no: 'Refuse',
        });
        agreed.push(...concerns);
      }
    },
  } satisfies Partial<Handlers>;

  directory.hooks.stopping.push((id) => {
    if (!directory.get(id).archived) return;
    for (const relay of relays.where(and(or(eq(table.from, id), eq(table.to, id)), isHeld))) held.withdraw(relay.id);
  });

  return handlers;
}
