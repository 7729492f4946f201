/** `at` is where it starts in the text, which does not change as the text grows. */
export type Section = { at: number; text: string } & ({ type: 'prose' } | { type: 'code'; label: string });

const SECTION_CHARS = 3000;

/**
 * Cuts Markdown into parts that render alone: fenced code at the left margin, and runs of whole paragraphs. Only the
 * last part changes while a reply streams, so the work for each new word does not grow with the reply.
 */
export function splitSections(markdown: string): Section[] {
  const sections: Section[] = [];
  let lines: string[] = [];
  let at = 0;
  let offset = 0;
  let fence: { marks: string; label: string; nested: boolean } | undefined;
  const cut = () => {
    const text = lines.join('\n');
    if (fence && !fence.nested) sections.push({ type: 'code', at, text, label: fence.label });
    else if (text.trim()) sections.push({ type: 'prose', at, text });
    lines = [];
    at = offset;
  };
  for (const line of markdown.split(/\r?\n/)) {
    const [, indent = '', marks, info = ''] = /^( *)(`{3,}(?!.*`)|~{3,})(.*)$/.exec(line.slice(0, 200)) ?? [];
    if (fence) {
      const closes = marks?.startsWith(fence.marks) && !info.trim() && (fence.nested || indent.length < 4);
      if (closes && !fence.nested) cut();
      else lines.push(line);
      if (closes) fence = undefined;
    } else if (marks) {
      if (indent) lines.push(line);
      else cut();
      fence = { marks, label: info.trim().split(/\s/)[0] ?? '', nested: indent !== '' };
    } else {
      if (offset - at > SECTION_CHARS && lines.at(-1) === '' && /^\S/.test(line)) cut();
      lines.push(line);
    }
    offset += line.length + 1;
  }
  cut();
  return sections;
}
