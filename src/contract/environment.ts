const ASSIGNMENT =
  /^(?:export\s+)?([A-Za-z_]\w*)(?:\s+=\s*|=)((?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\;])*)(?:\s*;\s*|\s+|$)/;
const PART = /'([^']*)'|"((?:\\.|[^"\\])*)"|((?:\\.|[^'"\\])+)/g;

function unquote(name: string, word: string): string {
  return word.replace(PART, (_, single?: string, double?: string, bare?: string) => {
    if (single !== undefined) return single;
    const text = double ?? bare ?? '';
    if (/`|\$[\w{(]/.test(text.replace(/\\./g, ''))) {
      throw new Error(
        `${name}: variables and commands are not expanded here. Give the value itself, in single quotes.`,
      );
    }
    return text.replace(double === undefined ? /\\(.)/g : /\\(["$`\\])/g, '$1');
  });
}

/** Reads `NAME=value` lines as a shell would, and `NAME = value`. An error never repeats a value, which may be a secret. */
export function parseEnvironment(text: string): Record<string, string> {
  const variables: [string, string][] = [];
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    let rest = line.trim();
    while (rest && !rest.startsWith('#')) {
      const [whole, name, word] = ASSIGNMENT.exec(rest) ?? [];
      if (!whole || !name) {
        throw new Error(
          `Environment, line ${index + 1}: write NAME=value, with quotes around a value that has spaces.`,
        );
      }
      variables.push([name, unquote(name, word ?? '')]);
      rest = rest.slice(whole.length);
    }
  }
  return Object.fromEntries(variables);
}
