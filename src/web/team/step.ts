const RELAY = /^Crewdeck agent send \(targetChatId: (\w+); message: (.*?)(?:(?:; expectReport: \w+)?\))?$/;
const ID = /\b(?:targetChatId|chatId|taskId): (\w+)/g;

/** The hub's line for a step, with names in place of the ids in a team tool's call. It may have been cut short. */
export function readableStep(line: string, names: Map<string, string>): string {
  const [, to = '', message] = RELAY.exec(line) ?? [];
  if (names.has(to)) return `To ${names.get(to)}: ${message}`;
  return line.startsWith('Crewdeck ') ? line.replace(ID, (whole, id) => names.get(id) ?? whole) : line;
}
