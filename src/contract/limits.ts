const KiB = 1024;
const MiB = 1024 * KiB;

export const limits = {
  requestBytes: 32 * MiB,
  /** Of the JSON of one call. */
  requestValues: 200_000,
  nesting: 64,
  /** For each credential, and for each session's calls of Crewdeck's tools. */
  callsPerMinute: 600_000,
  sessionCallsPerMinute: 30_000,
  messageChars: 4 * MiB,
  attachmentBytes: 20 * MiB,
  attachmentsPerMessage: 20,
  mailboxMessages: 1000,
  /** What the transcript keeps of a tool's input or output: the start and the end. */
  toolTextChars: 64 * KiB,
  patchChars: 256 * KiB,
  replyChars: 4 * MiB,
  /** A larger file is left out of ChangeSets and recovery points. */
  changedFileBytes: 10 * MiB,
  /** What one command may add to a ChangeSet. */
  commandFiles: 10_000,
  commandBytes: 200 * MiB,
  /** Files that git does not ignore, beyond which a folder has no checkpoints. */
  folderFiles: 500_000,
  /** One message from an agent to another, or one addition to a note. */
  relayChars: 64 * KiB,
  noteChars: 256 * KiB,
  /** The end of a background task's output that is kept. */
  taskLogChars: 256 * KiB,
  searchChars: 500,
  /** Of each kind. */
  searchHits: 200,
  sqlChars: 4 * MiB,
  /** The user reads all of it before allowing a write. */
  agentSqlChars: 64 * KiB,
  layoutChars: 256 * KiB,
} as const;
