import type { Settings } from '@anthropic-ai/claude-agent-sdk/core';
import type { ToolRequest } from '../driver.ts';

const unquoted = (text: string) => text.replace(/['"\\\n]/g, '');

/** False only where a command pattern of Claude Code's cannot match any part of the command. */
export function mayMatchCommand(pattern: string, command: string): boolean {
  const words = unquoted(pattern).split(/:\*$|[*\s]+/);
  return words.every((word) => unquoted(command).includes(word));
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
