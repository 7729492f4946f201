import { Eye, GitFork, type LucideIcon, NotebookPen, Send, SquareTerminal, UserPlus, Users } from 'lucide-react';
import { oneLine, type ToolCall } from '../../contract/index.ts';

type Fields = Record<string, string | undefined>;

export interface TeamCall {
  icon: LucideIcon;
  name: string;
  title: string;
  /** The session or task that it made or addressed. */
  peerId?: string;
  /** What the agent wrote, and what it was answered, for a reader. */
  text?: string;
  answer?: string;
  held?: boolean;
}

/** The text fields of a JSON object. A call that is still streaming, was cut short or failed has none. */
function fieldsOf(json: string): Fields {
  try {
    return Object.fromEntries(
      Object.entries(JSON.parse(json)).filter(([, value]) => typeof value === 'string'),
    ) as Fields;
  } catch {
    return {};
  }
}

const noteVerbs: Fields = { read: 'Read note', append: 'Add to note', list: 'List notes' };
const joined = (...parts: (string | undefined)[]) => oneLine(parts.filter(Boolean).join(' · '), 200);

/** Words a call of a team tool with names in place of ids. Undefined for any other call. */
export function teamCallOf(call: ToolCall, names: Map<string, string>): TeamCall | undefined {
  if (call.name !== 'Crewdeck') return undefined;
  const [input, output] = [fieldsOf(call.input), fieldsOf(call.output)];
  const peerId = input.targetChatId ?? input.chatId ?? input.taskId ?? output.chatId ?? output.taskId;
  const peer = names.get(peerId ?? '') ?? peerId;
  const worded = (icon: LucideIcon, name: string, title: string, more?: Partial<TeamCall>) =>
    ({ icon, name, title, peerId, ...more }) satisfies TeamCall;
  switch (call.title.split(' (', 1)[0]) {
    case 'agent send':
      return worded(Send, `Send to ${peer ?? 'an agent'}`, joined(input.message), {
        text: input.message,
        answer: output.detail,
        held: output.status === 'held',
      });
    case 'agent create':
      return worded(
        UserPlus,
        'Create teammate',
        joined(input.title, input.provider, input.owns && `owns ${input.owns}`),
      );
    case 'agent attach':
      return worded(UserPlus, 'Attach teammate', joined(peer, input.owns && `owns ${input.owns}`));
    case 'agent list':
      return worded(Users, 'List agents', '');
    case 'agent read':
      return worded(Eye, 'Read chat', joined(peer), { answer: output.extract });
    case 'workspace note':
      return worded(NotebookPen, noteVerbs[input.action ?? ''] ?? 'Note', joined(input.topic, input.text), {
        text: input.text,
        answer: output.text,
      });
    case 'spawn subagent':
      return worded(GitFork, 'Start subagent', joined(input.name, input.prompt), { text: input.prompt });
    case 'task spawn':
      return worded(SquareTerminal, 'Start task', joined(input.command), { answer: output.detail });
    case 'task output':
      return worded(SquareTerminal, 'Read task', joined(peer), { answer: output.output });
    case 'task stop':
      return worded(SquareTerminal, 'Stop task', joined(peer), { answer: output.output });
    default:
      return undefined;
  }
}
