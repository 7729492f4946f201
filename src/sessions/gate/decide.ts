import type { ApprovalSetting, ConnectionAction, Grant, Mode, ToolAction } from '../../contract/index.ts';
import type { ToolRequest, Verdict } from '../../providers/index.ts';
import { isOpenEnded, prefixCovers, suggestPrefix } from './prefix.ts';
import type { ShellPart } from './shell.ts';

/** `guarded`: inside the folder, but git's or an agent program's own. `data`: Crewdeck's data folder. */
export type Place = 'folder' | 'guarded' | 'outside' | 'data';

export interface Target {
  path: string;
  place: Place;
}

export interface InspectedPart extends ShellPart {
  effect: 'reads_folder' | 'reads_outside' | 'unknown';
}

type Action<Kind> = Extract<ToolAction, { kind: Kind }>;

/** A tool call, with what the disk says about it. */
export type Inspection =
  | { kind: 'read' | 'write'; targets: Target[] }
  | {
      kind: 'command';
      sandbox: Action<'command'>['sandbox'];
      parts: InspectedPart[];
      /** The files whose text it prints. */
      shownFiles: string[];
      runsOutside: boolean;
      namesData: boolean;
      movesBranch: boolean;
      /** It rewrites the whole tree while others have uncommitted work there. */
      endangersOthers: boolean;
    }
  | (ConnectionAction & { parts: ShellPart[] })
  | { kind: 'other'; tool: string; effect: Action<'other'>['effect'] };

export interface Policy {
  mode: Mode;
  approval: ApprovalSetting;
  grants: Grant[];
  programRules: ToolRequest['programRules'];
  /** Crewdeck commits this session's work once it has been verified. */
  commitsElsewhere: boolean;
}

/** `grants`: the rules that would cover this call. Where there are none, no rule can. */
export type Decision = Verdict | { type: 'ask'; why: string; grants: Grant[] };

const ALLOW = { type: 'allow' } as const;
const DATA_REFUSAL = { type: 'deny', reason: "Crewdeck's data folder is closed to agents." } as const;
const MAX_PREFIX_CHARS = 1000;

const ask = (why: string, grants: Grant[] = []): Decision => ({ type: 'ask', why, grants });

function refuseChange(mode: Mode): Decision {
  const instead = mode === 'plan' ? 'Offer a plan; once it is accepted you can act.' : 'Read and answer instead.';
  return { type: 'deny', reason: `This session is in ${mode} mode and may not change anything. ${instead}` };
}

function decideFiles({ kind, targets }: Extract<Inspection, { targets: Target[] }>, policy: Policy): Decision {
  const at = (place: Place) => targets.find((target) => target.place === place)?.path;
  if (at('data')) return DATA_REFUSAL;
  if (kind === 'write' && policy.mode !== 'act') return refuseChange(policy.mode);
  if (at('outside')) return ask(`${at('outside')} is outside the folder.`);
  if (kind === 'read') return ALLOW;
  if (targets.length === 0) return ask('It does not say which files it changes.');
  if (at('guarded')) return ask(`${at('guarded')} controls git or an agent program.`);
  if (policy.approval === 'instant' || policy.grants.some((grant) => grant.kind === 'edits')) return ALLOW;
  return ask('Edits need your approval in review.', [{ kind: 'edits' }]);
}

const uncoveredBy = (prefixes: string[], parts: ShellPart[]) =>
  parts.filter((part) => !prefixes.some((prefix) => prefixCovers(prefix, part)));

/** The prefixes that would cover all these parts, or none. */
function prefixesFor(parts: ShellPart[]): string[] {
  const suggested = [...new Set(parts.map(suggestPrefix))];
  const usable =
    suggested.every((prefix) => prefix.length <= MAX_PREFIX_CHARS && !prefix.includes('\n')) &&
    parts.every((part) => !isOpenEnded(part) && prefixCovers(suggestPrefix(part), part));
  return usable ? suggested : [];
}

function decideCommand(command: Extract<Inspection, { kind: 'command' }>, policy: Policy): Decision {
  const { sandbox, parts } = command;
  if (command.namesData) return DATA_REFUSAL;
  if (command.movesBranch && policy.commitsElsewhere) {
    return {
      type: 'deny',
      reason: 'Leave your changes uncommitted: Crewdeck verifies and commits them when the card is finished.',
    };
  }
  const needy = parts.filter((part) => part.effect !== 'reads_folder');
  if (sandbox === 'read-only' || needy.length === 0) return ALLOW;
  const changes = needy.some((part) => part.effect === 'unknown');
  if (policy.mode !== 'act') return changes ? refuseChange(policy.mode) : ask('It reads outside the folder.');
  if (command.endangersOthers) return ask('It rewrites the whole tree, and other agents have uncommitted work here.');
  if (policy.grants.some((grant) => grant.kind === 'all_commands')) return ALLOW;
  if (command.runsOutside) return ask('It runs outside the folder.');
  const sandboxed = sandbox === 'workspace';
  if (sandboxed && policy.approval === 'instant') return ALLOW;

  const prefixes = policy.grants.flatMap((grant) =>
    grant.kind === 'command' && (sandboxed || !grant.sandboxedOnly) ? grant.prefix : [],
  );
  const uncovered = uncoveredBy(prefixes, needy);
  if (uncovered.length === 0) return ALLOW;
  const why = sandboxed
    ? 'Commands need your approval in review.'
    : 'It runs without a sandbox, with your full rights.';
  return ask(
    changes ? why : 'It reads outside the folder.',
    prefixesFor(uncovered).map((prefix) => ({ kind: 'command', prefix, sandboxedOnly: sandboxed })),
  );
}

/** No sandbox reaches there, so neither instant nor a rule for this machine's commands counts. */
function decideConnection(call: Extract<Inspection, { kind: 'connection' }>, policy: Policy): Decision {
  const { connectionId, name, parts } = call;
  if (policy.mode !== 'act') return refuseChange(policy.mode);
  const prefixes = policy.grants.flatMap((grant) =>
    grant.kind === 'connection' && grant.connectionId === connectionId ? [grant.prefix] : [],
  );
  const rule = (prefix: string | null): Grant => ({ kind: 'connection', connectionId, name, prefix });
  if (prefixes.includes(null)) return ALLOW;
  if (call.language === 'sql')
    return ask(`It may change the database ${name}, and no revert undoes that.`, [rule(null)]);
  const uncovered = uncoveredBy(prefixes as string[], parts);
  if (parts.length > 0 && uncovered.length === 0) return ALLOW;
  return ask('It runs without a sandbox, and no revert undoes it.', prefixesFor(uncovered).map(rule));
}

function decideOther({ tool, effect }: Extract<Inspection, { kind: 'other' }>, policy: Policy): Decision {
  if (effect === 'none') return ALLOW;
  if (effect === 'unknown' && policy.mode !== 'act') {
    return ask(`This tool may change things, and the session is in ${policy.mode} mode.`);
  }
  if (policy.grants.some((grant) => grant.kind === 'tool' && grant.name === tool)) return ALLOW;
  return ask('This tool reaches beyond the folder.', [{ kind: 'tool', name: tool }]);
}

/** The gate's decision on one call. The program's own rules count like Crewdeck's: they lift only what a rule can. */
export function decide(call: Inspection, policy: Policy): Decision {
  if (call.kind === 'connection') return decideConnection(call, policy);
  const decision =
    call.kind === 'command'
      ? decideCommand(call, policy)
      : call.kind === 'other'
        ? decideOther(call, policy)
        : decideFiles(call, policy);
  if (policy.programRules === 'ask' && decision.type === 'allow') return ask("The agent's own settings ask for this.");
  if (policy.programRules === 'undecided' && decision.type === 'ask' && decision.grants.length > 0)
    return { type: 'defer' };
  return decision;
}
