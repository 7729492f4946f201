import { Command } from 'commander';
import type { Refusal } from '../contract/index.ts';

/** Commands that are not named here come last. */
const GROUPS = {
  'Start:': 'serve open demo doctor status run search',
  'Agents:': 'session message approval rule team relay task note',
  'Work:': 'changes project card workflow report runner machines',
  'Automation and spending:': 'orchestrator repeat budget usage pause resume',
  'Workbench:': 'terminal file preview connection',
  'Devices and other programs:': 'pair device token mcp events openapi',
};

/** Makes the first page of help a map: commands under headings, by name alone. */
export function groupCommands(program: Command): void {
  const groups = Object.entries(GROUPS).flatMap(([heading, names]) =>
    names.split(' ').map((name) => ({ heading, name })),
  );
  const placeOf = (command: Command) => (groups.findIndex(({ name }) => name === command.name()) + 1 || Infinity) - 1;
  for (const command of program.commands) command.helpGroup(groups[placeOf(command)]?.heading ?? 'Set-up and more:');
  program.helpCommand(true).configureHelp({
    ...program.configureHelp(),
    subcommandTerm: (command) => command.name(),
    visibleCommands: ({ commands }) => commands.toSorted((a, b) => placeOf(a) - placeOf(b) || 0),
    groupItems(_, visible, headingOf) {
      const grouped = new Map<string, typeof visible>();
      for (const item of visible) grouped.set(headingOf(item), [...(grouped.get(headingOf(item)) ?? []), item]);
      return grouped;
    },
  });
  program.addHelpText('after', '\n`crewdeck COMMAND --help` tells more.');
}

/** The default command is given every word that names no other, which keeps commander from suggesting one. */
export function refuseUnknown(program: Command, word: string): void {
  if (/\s/.test(word)) program.error("error: that is no command. To give it to an agent: crewdeck run 'PROMPT'");
  const withoutDefault = new Command().copyInheritedSettings(program);
  for (const command of program.commands) withoutDefault.command(command.name());
  withoutDefault.parse(['--', word], { from: 'user' });
  program.error(`error: put '${word}' first, before the options of serve`);
}

/** Where to find the right name of something that was not found. */
export function hintFor(program: Command, { code, message }: Refusal): string | undefined {
  const noun = code === 'not_found' && /there is no (\w+)/i.exec(message)?.[1]?.replace('ChangeSet', 'changes');
  const group = program.commands.find((command) => command.name() === noun);
  return group?.commands.some((command) => command.name() === 'list') ? `See \`crewdeck ${noun} list\`.` : undefined;
}
