import type { Random } from '../support/random.ts';

/** The part of JSON Schema that the operations use. */
interface Schema {
  type?: string | string[];
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
  items?: Schema;
  minItems?: number;
  minimum?: number;
  maximum?: number;
  maxLength?: number;
}

/**
 * Any of these may be taken for a path, a command, a query or an address. So none is absolute, climbs more than one
 * directory, names a program or a host, or is a number that could be a port.
 */
const AWKWARD = [
  ...['', ' ', '\n', 'a\0b', '\0', '\ud800', 'x\udfffy', '\u202e\ufeff', '👩‍👩‍👧', 'e\u0301', '\x1b[2J', 'İ'],
  ...['__proto__', 'constructor', 'toString', 'null', 'NaN', 's_unknown', '#', '#0', '.', '../x', '.git', 'a/b', 'a:b'],
  ...[
    '--x',
    '-',
    '%',
    '%s%zz',
    '$&',
    "'",
    '"',
    '\\',
    '(',
    '[{',
    '[{}]',
    '{{',
    '"x" OR (',
    'x*',
    ':(x)',
    '@{',
    'HEAD~9',
  ],
  ...['file://x', '0000-00-00', '9999-12-31', '+275760-09-13T00:00:00Z', '0 0 31 2 *', '99999999999d'],
];
const NUMBERS = [0, -1, 1, 2, 0.5, 1e-320, 2 ** 31, 2 ** 53 - 1, -(2 ** 53), 1e308];
const LONGEST = 70_000;

/** Stands in a value until it is JSON, for what `JSON.stringify` cannot write. */
const RAW = { '"<deep>"': '['.repeat(20_000) + ']'.repeat(20_000), '"<huge>"': '1e999' };
const MISFITS = [
  null,
  true,
  7,
  'x',
  [],
  {},
  [[]],
  [null],
  { a: {} },
  JSON.parse('{"__proto__":{"a":1}}'),
  '<deep>',
  '<huge>',
];

/** Gives a maker of JSON for a schema. `real` gives the values that mean something in a field, such as ids. */
export function generator(random: Random, real: (field: string) => unknown[]) {
  const awkwardText = (maxLength: number) =>
    random.oneIn(8)
      ? 'é'.repeat(random.pick([300, Math.min(maxLength, LONGEST) + random.below(2)]))
      : random.pick(AWKWARD);

  /** One value in `odds` is awkward; with 0, none is. */
  function value(schema: Schema, field: string, odds: number): unknown {
    const { minimum, maximum, maxLength = LONGEST, minItems = 0 } = schema;
    const awkward = odds > 0 && random.oneIn(odds);
    if (awkward && random.oneIn(odds === 1 ? 10 : 3)) return random.pick(MISFITS);
    const choices = schema.anyOf ?? schema.oneOf;
    if (choices) return value(random.pick(choices), field, odds);
    if ('const' in schema) return schema.const;
    if (schema.enum) return random.pick(schema.enum);
    switch (random.pick([schema.type].flat())) {
      case 'object': {
        const { properties = {}, required = [], additionalProperties: others } = schema;
        const fields = Object.entries(properties)
          .filter(([name]) => (required.includes(name) ? !awkward || !random.oneIn(8) : random.oneIn(3)))
          .map(([name, part]) => [name, value(part, name, odds)]);
        if (typeof others === 'object')
          fields.push([awkward ? random.pick(AWKWARD) : 'NAME', value(others, field, odds)]);
        return Object.fromEntries(fields);
      }
      case 'array':
        return Array.from({ length: minItems + random.below(3) }, () => value(schema.items ?? {}, field, odds));
      case 'integer':
      case 'number':
        return random.pick(awkward ? [...NUMBERS, minimum, maximum] : [minimum > 0 ? minimum : 1, 2]);
      case 'boolean':
        return random.oneIn(2);
      case 'string':
        if (!awkward) return random.pick(real(field));
        return (random.oneIn(4) ? `${random.pick(real(field))}/`.replace(/^\/$/, '') : '') + awkwardText(maxLength);
      default:
        return null;
    }
  }

  /** Most have one awkward field among sound ones, as those get furthest. */
  function input(schema: Schema, round: number): unknown {
    if (round % 6 === 5) return value(schema, '', 3);
    const sound = value(schema, '', 0) as object;
    const [field, part] = random.pick(Object.entries(schema.properties ?? {})) ?? [];
    return round % 6 === 0 || !part ? sound : { ...sound, [field]: value(part, field, 1) };
  }

  /** What most often gets past a schema, in each text field in turn. */
  const classics = (schema: Schema) =>
    Object.entries(schema.properties ?? {})
      .filter(([, part]) => [part, ...(part.anyOf ?? [])].some((one) => one.type === 'string' && !one.enum))
      .flatMap(([field]) =>
        ['a\0\ud800', '\ud800', 'é'.repeat(150), `${real(field).at(-1)}/%zz`].map((text) => ({
          ...(value(schema, '', 0) as object),
          [field]: text,
        })),
      );

  return (schema: Schema, rounds: number): Set<string> => {
    const inputs = [...Array.from({ length: rounds }, (_, round) => input(schema, round)), ...classics(schema)];
    return new Set(inputs.map((one) => JSON.stringify(one).replace(/"<\w+>"/g, (token) => RAW[token] ?? token)));
  };
}
