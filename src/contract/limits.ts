const KiB = 1024;
const MiB = 1024 * KiB;

export const limits = {
  requestBytes: 32 * MiB,
  messageChars: 4 * MiB,
  attachmentBytes: 20 * MiB,
  attachmentsPerMessage: 20,
  mailboxMessages: 1000,
  /** What the transcript keeps of a tool's input or output: the start and the end. */
  toolTextChars: 64 * KiB,
  patchChars: 256 * KiB,
  replyChars: 4 * MiB,
  layoutChars: 256 * KiB,
} as const;
