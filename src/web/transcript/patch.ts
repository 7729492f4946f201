export interface PatchLine {
  /** Its place in the patch. */
  index: number;
  type: 'hunk' | 'context' | 'added' | 'removed' | 'note';
  text: string;
  /** Its number in the file before and after the edit. */
  before?: number;
  after?: number;
}

export function parsePatch(patch: string): PatchLine[] {
  let before = 1;
  let after = 1;
  const lines = patch ? patch.replace(/\r?\n$/, '').split(/\r?\n/) : [];
  return lines.map((line, index) => {
    const hunk = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(line);
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
    if (line.startsWith('@@')) return { index, type: 'hunk', text: line };
    const text = line.slice(1);
    if (line.startsWith('\\')) return { index, type: 'note', text: text.trim() };
    if (line.startsWith('+')) return { index, type: 'added', text, after: after++ };
    if (line.startsWith('-')) return { index, type: 'removed', text, before: before++ };
    return { index, type: 'context', text, before: before++, after: after++ };
  });
}

export const relativeTo = (root: string | undefined, path: string): string =>
  root && path.startsWith(root) && /[\\/]/.test(path.charAt(root.length)) ? path.slice(root.length + 1) : path;
