/** Any text as one word of a POSIX shell. */
export const shellWord = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;
