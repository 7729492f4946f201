import { sep } from 'node:path';
import type { Settings } from '@anthropic-ai/claude-agent-sdk/core';
import type { ToolRequest } from '../driver.ts';

/** An absolute path as a rule spells it: after two slashes, as a gitignore pattern. */
export function pathInRule(path: string): string {
  const slashed = path
    .split(sep)
    .join('/')
    .replace(/^(\w):/, '/$1');
  return `/${slashed.replace(/[*?[\]]/g, '\\$&')}`;
}

/** In a folder's settings, a path with one leading slash starts at that folder. */
export const anchorRule = (rule: string, folder: string) =>
  rule.replace(/^(Read|Edit|Write)\(\/(?!\/)/, (_whole, tool) => `${tool}(${pathInRule(folder)}/`);

const unquoted = (text: string) => text.replace(/['"\\\n]/g, '');

/** False only where a command pattern of Claude Code's cannot match any part of the command. */
export function mayMatchCommand(pattern: string, command: string): boolean {
  const words = unquoted(pattern).split(/:\*$|[*\s]+/);
  return words.every((word) => unquoted(command).includes(word));
}

/** Whether a rule is about a command: all of its words are there, and its first starts one. This errs on the side of yes. */
export function namesCommand(rule: string, command: string): boolean {
  const [, name, pattern = ''] = /^([^(]*)(?:\((.*)\))?$/s.exec(rule) ?? [];
  if (name !== 'Bash' || !mayMatchCommand(pattern, command)) return false;
  const [program = ''] = unquoted(pattern).split(/:\*$|[*\s]/);
  const spaced = (text: string) => ` ${text.replace(/[\s;&|(`/]/g, ' ').trimStart()}`;
  return spaced(command.replace(/['"\\]/g, '')).includes(spaced(program));
}

/**
 * Whether one of the allow rules could be about this call. Only the program can say if it is. But when the program is
 * left to decide, it also lets through what it takes to be harmless, so it is left to only where there is such a rule.
 */
export function mayBeAllowed({ permissions }: Settings, { tool, action }: Pick<ToolRequest, 'tool' | 'action'>) {
  return !!permissions?.allow?.some((rule) => {
    const [, name = '', content = ''] = /^([^(]*)(?:\((.*)\))?$/s.exec(rule) ?? [];
    if (action.kind === 'write') return name === tool || name === 'Edit';
    if (action.kind === 'command') return name === tool && mayMatchCommand(content, action.command);
    if (tool.startsWith('mcp__')) return name.startsWith('mcp__') && tool.startsWith(name.replace(/\*.*/, ''));
    return name === tool && action.kind === 'other' && mayMatchCommand(content.replace(/^domain:/, ''), action.input);
  });
}
