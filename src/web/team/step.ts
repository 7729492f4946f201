type Field = (name: string) => string | undefined;

const CALL = /^Crewdeck ([a-z]+ [a-z]+)(?: \((.*?)\)?)?$/;
const NEXT_FIELD =
  /; (?=(?:targetChatId|message|expectReport|title|provider|projectRoot|mode|approval|model|owns|chatId|action|topic|text|before|name|prompt|command|service|outsideSandbox): )/;

const noteVerbs: Record<string, string> = { read: 'Read note', append: 'Add to note', list: 'List notes' };

/** A heading, and what follows it. */
const wordings: Record<string, (field: Field) => [string, string?]> = {
  'agent send': (field) => [`To ${field('targetChatId') ?? 'an agent'}`, field('message')],
  'agent create': (field) => ['Create teammate', field('title')],
  'agent attach': (field) => ['Attach teammate', field('chatId')],
  'agent list': () => ['List agents'],
  'agent read': (field) => ['Read chat', field('chatId')],
  'workspace note': (field) => [noteVerbs[field('action') ?? ''] ?? 'Note', field('text') ?? field('topic')],
  'spawn subagent': (field) => ['Start subagent', field('name')],
  'task spawn': (field) => ['Start task', field('command')],
  'task output': (field) => ['Read task', field('taskId')],
  'task stop': (field) => ['Stop task', field('taskId')],
};

/** The hub's line for a step, with a team tool's call put in words. It may have been cut short, and its fields come in any order. */
export function readableStep(line: string, names: Map<string, string>): string {
  const [, tool = '', details = ''] = CALL.exec(line) ?? [];
  const fields = details.split(NEXT_FIELD);
  const field: Field = (name) => {
    const value = fields.find((text) => text.startsWith(`${name}: `))?.slice(name.length + 2);
    return name.endsWith('Id') ? names.get(value ?? '') : value;
  };
  return wordings[tool]?.(field).filter(Boolean).join(': ') ?? line;
}
