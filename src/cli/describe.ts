import {
  type ApprovalRequest,
  type ConnectionAction,
  describePlace,
  describeRequest,
  formatSpend,
  type Item,
  type Sender,
  type ToolAction,
} from '../contract/index.ts';
import { indent, visible } from './output.ts';

function describeAction(action: ToolAction | ConnectionAction): string {
  switch (action.kind) {
    case 'command':
      return action.command;
    case 'connection':
      return action.text;
    case 'read':
      return action.paths.join('\n');
    case 'other':
      return action.input;
    case 'write':
      return action.edits
        .map(
          ({ op, path, movedTo, patch, truncated }) =>
            `${op} ${path}${movedTo ? ` -> ${movedTo}` : ''}\n${patch}${truncated ? '(the rest is too long to show)\n' : ''}`,
        )
        .join('');
  }
}

/** The whole of what is asked. */
export function describeInFull(request: ApprovalRequest): string {
  switch (request.type) {
    case 'tool': {
      const reason = request.reason ? `The agent says: ${request.reason}\n` : '';
      const place =
        request.action.kind === 'connection'
          ? describePlace(request.action)
          : `in ${request.cwd}${request.machine ? ` on ${request.machine}` : ''}`;
      return visible(`${request.tool} ${place}\n${indent(describeAction(request.action))}\n${reason}${request.why}`);
    }
    case 'question':
      return request.questions
        .flatMap(({ text, options }) => [
          text,
          ...options.map(
            ({ label, description }, index) => `  ${index + 1}. ${label}${description && `: ${description}`}`,
          ),
        ])
        .join('\n');
    case 'plan':
      return `A plan:\n${indent(request.plan)}`;
    case 'confirm':
      return visible(`${request.title}\n${indent(request.detail)}`);
    case 'steps':
      return describeRequest(request);
  }
}

export function describeSender(from: Sender): string {
  if (from.type === 'agent') return `the agent ${from.title}`;
  if (from.type === 'outside') return `the outside program ${from.name}`;
  return from.type === 'hub' ? 'Crewdeck' : 'you';
}

export function describeItem(item: Item): string {
  switch (item.type) {
    case 'message': {
      const { from, text, attachments } = item;
      const heading = from.type === 'user' ? '' : `(from ${describeSender(from)})\n`;
      return heading + [text, ...attachments.map(({ name }) => `(attached: ${name})`)].join('\n').replace(/^/gm, '> ');
    }
    case 'text':
      return item.text;
    case 'thinking':
      return `(thinking)\n${indent(item.text)}`;
    case 'tool':
      return `[${item.name}] ${item.title}${item.status === 'done' ? '' : ` (${item.status})`}`;
    case 'decision': {
      const { outcome } = item;
      const detail =
        outcome.type === 'allowed' ? outcome.answers?.flat().join(', ') : outcome.type === 'denied' && outcome.reason;
      return `[${outcome.type}] ${describeRequest(item.request)}${detail ? `: ${detail}` : ''}`;
    }
    case 'compaction':
      return '[conversation compacted]';
    case 'notice':
      return `[${item.level}] ${item.text}`;
    case 'turn_end':
      return `[${item.status}, ${(item.durationMs / 1000).toFixed(1)} s, ${formatSpend(item.spend)}]${item.failure ? ` ${item.failure.message}` : ''}`;
  }
}
