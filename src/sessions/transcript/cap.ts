import { type FileEdit, limits } from '../../contract/index.ts';
import { CappedText } from '../../text/index.ts';

export const capText = (text: string): string => String(new CappedText(text));

/** The edits of one call share one allowance of patch text; every path stays. */
export function capEdits(edits: FileEdit[]): FileEdit[] {
  let room = limits.patchChars;
  return edits.map((edit) => {
    const fits = edit.patch.length <= room;
    const patch = fits ? edit.patch : edit.patch.slice(0, edit.patch.lastIndexOf('\n', room - 1) + 1 || room);
    room -= patch.length;
    return fits ? edit : { ...edit, patch, truncated: true };
  });
}
