import type { Abilities } from '../../contract/index.ts';

export const modeChoices = [
  { value: 'chat', name: 'Chat', hint: 'Reads and answers; changes nothing' },
  { value: 'plan', name: 'Plan', hint: 'Reads, then offers a plan' },
  { value: 'act', name: 'Act', hint: 'Edits files and runs commands' },
] as const;

const approvalChoices = [
  { value: 'review', name: 'Review', hint: 'Asks before every change' },
  { value: 'instant', name: 'Instant', hint: 'Asks only to leave the folder or the sandbox' },
] as const;

export const ungatedChoices = [
  { value: 'instant', name: 'Instant', hint: 'This agent cannot be made to ask before a change' },
] as const;

export const approvalsFor = ({ gated }: Abilities) => (gated ? approvalChoices : ungatedChoices);
