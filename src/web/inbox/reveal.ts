/** What draws nothing, passes for a space, moves the cursor or turns the text around. */
const UNSEEN = /(?![ \n\t])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

const nameOf = (character: string) => `‹U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}›`;

/** Spells out the characters with which a text could look like another. Line breaks and tabs stay. */
export const reveal = (text: string): string => text.replace(UNSEEN, nameOf);

/** The same for what belongs on one line, such as a path. */
export const revealLine = (text: string): string => reveal(text).replace(/[\n\t]/g, nameOf);

const PREVIEW_LINES = 3;
const PREVIEW_CHARS = 240;

/** The start of a text and how much follows it. It is cut here, not by the layout, so that the cut can be told. */
export function excerpt(text: string): { start: string; rest: number } {
  const start = text
    .slice(0, PREVIEW_CHARS)
    .replace(/[\ud800-\udbff]$/, '')
    .split('\n', PREVIEW_LINES)
    .join('\n');
  return { start, rest: text.length - start.length };
}

/** A patch without its opening context, which would fill a short preview. */
export function fromFirstChange(patch: string): string {
  return patch.replace(/^@@ -(\d+)\S* \+(\d+)[^\n]*\n((?: [^\n]*\n)*)/, (_, before, after, context: string) => {
    const skipped = context.split('\n').length - 1;
    return `@@ -${Number(before) + skipped} +${Number(after) + skipped} @@\n`;
  });
}
