export interface FileEdit {
  /** Absolute. */
  path: string;
  op: 'add' | 'update' | 'delete';
  movedTo?: string;
  /** It replaces the file whatever that holds, where a patch or an edit would have to fit. */
  whole?: boolean;
  /** Unified diff hunks, from the first `@@` line on, without file headers. */
  patch: string;
  /** The patch was too long and lacks its last hunks or lines. */
  truncated?: boolean;
}

/** What a tool call does, in the same terms for every provider. Paths are absolute. */
export type ToolAction =
  | { kind: 'read'; paths: string[] }
  | { kind: 'write'; edits: FileEdit[] }
  /** `sandbox` is what the operating system will let this very run write to. */
  | { kind: 'command'; command: string; cwd: string; sandbox: 'none' | 'read-only' | 'workspace' }
  /** `effect`: `none` stays inside the conversation; `reads` fetches from outside it; `unknown` may change anything. */
  | { kind: 'other'; input: string; effect: 'none' | 'reads' | 'unknown' };

/** What one of Crewdeck's tools would run on an SSH host or a database. */
export interface ConnectionAction {
  kind: 'connection';
  connectionId: string;
  name: string;
  language: 'shell' | 'sql';
  text: string;
  /** Null for a database, and for the home directory. */
  cwd: string | null;
}

/** `sandboxedOnly` keeps a rule that was saved for a sandboxed command from covering a run outside the sandbox. */
export type Grant =
  | { kind: 'edits' }
  | { kind: 'command'; prefix: string; sandboxedOnly: boolean }
  | { kind: 'all_commands' }
  | { kind: 'tool'; name: string }
  /** Without a `prefix`: every command on the host, or every write to the database. */
  | { kind: 'connection'; connectionId: string; name: string; prefix: string | null };

export interface Rule {
  id: string;
  folderId: string;
  /** Null: every session in the folder. */
  sessionId: string | null;
  grant: Grant;
  createdAt: number;
}

export interface Question {
  text: string;
  header: string;
  options: { label: string; description: string }[];
  multiple: boolean;
}

/** A yes or no that Crewdeck itself asks for. */
export interface Confirmation {
  type: 'confirm';
  title: string;
  /** Plain text. */
  detail: string;
  /** The words on the two buttons. */
  yes: string;
  no: string;
}

export type ApprovalRequest =
  | {
      type: 'tool';
      tool: string;
      title: string;
      action: ToolAction | ConnectionAction;
      /** Why the gate asks. */
      why: string;
      /** Why the agent says that it wants this. */
      reason: string | null;
      cwd: string;
      /** The runner on which it would run. Paths in its checkout are given as in the folder. */
      machine?: string;
      /** What "Always allow" saves; empty where no rule could cover the call. */
      grants: Grant[];
    }
  | { type: 'question'; questions: Question[] }
  | { type: 'plan'; plan: string }
  | { type: 'steps'; used: number; more: number }
  | Confirmation;

export type ApprovalOutcome =
  /** `answers`: for each question, the chosen labels or the user's own words. */
  | { type: 'allowed'; answers?: string[][]; always?: 'session' | 'folder' }
  | { type: 'denied'; reason: string | null }
  | { type: 'withdrawn' };

export interface Approval {
  id: string;
  sessionId: string;
  request: ApprovalRequest;
  createdAt: number;
}

export const describePlace = ({ name, cwd }: ConnectionAction): string => `on ${name}${cwd ? `, in ${cwd}` : ''}`;

export function describeGrant(grant: Grant): string {
  switch (grant.kind) {
    case 'edits':
      return 'edits inside the folder';
    case 'command':
      return `commands that start with \`${grant.prefix}\`${grant.sandboxedOnly ? ', in the sandbox' : ''}`;
    case 'all_commands':
      return 'all commands';
    case 'tool':
      return `the tool ${grant.name}`;
    case 'connection':
      return `${grant.prefix ? `commands that start with \`${grant.prefix}\`` : 'everything'} on ${grant.name}`;
  }
}

/** One line that says what is asked. */
export function describeRequest(request: ApprovalRequest): string {
  switch (request.type) {
    case 'tool':
      return `${request.tool} ${request.title}`.trim();
    case 'question':
      return request.questions[0]?.text ?? 'A question';
    case 'plan':
      return 'A plan is ready';
    case 'confirm':
      return request.title;
    case 'steps':
      return `Used ${request.used} steps. Go on for ${request.more} more?`;
  }
}
