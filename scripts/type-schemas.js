import { createRequire } from 'node:module';

// Imported as a module, the compiler would first be scanned for its exports, which takes longer than loading it.
/** @type {typeof import('typescript')} */
const ts = createRequire(import.meta.url)('typescript');
const { TypeFlags: Flag } = ts;

/** @typedef {import('typescript').Type} Type */
/** @typedef {Record<string, unknown>} Schema */

/**
 * Turns types into JSON Schemas of what `JSON.stringify` makes of their values. A named type is put in `schemas` and
 * referred to.
 * @param {import('typescript').TypeChecker} checker
 */
function createConverter(checker) {
  /** @type {Record<string, Schema>} */
  const schemas = {};
  /** @type {Map<Type, string>} */
  const names = new Map();

  /** @param {import('typescript').Symbol} symbol */
  function commentOf(symbol) {
    const text = ts.displayPartsToString(symbol.getDocumentationComment(checker)).replace(/\s+/g, ' ');
    return text ? { description: text } : {};
  }

  /** @param {readonly Type[]} types */
  function union(types) {
    const members = types.filter((type) => !(type.flags & Flag.Undefined));
    const words = members.filter((type) => type.isStringLiteral()).map(({ value }) => value);
    const isBoolean = members.filter((type) => type.flags & Flag.BooleanLiteral).length === 2;
    const others = members.filter(
      (type) => !type.isStringLiteral() && !(isBoolean && type.flags & Flag.BooleanLiteral),
    );
    const choices = [
      ...(words.length > 0 ? [{ type: 'string', enum: words.sort() }] : []),
      ...(isBoolean ? [{ type: 'boolean' }] : []),
      ...others.sort((a, b) => (a.flags & Flag.Null) - (b.flags & Flag.Null)).map(convert),
    ];
    return choices.length > 1 ? { anyOf: choices } : (choices[0] ?? { not: {} });
  }

  /** @param {Type} type */
  function object(type) {
    const fields = checker
      .getPropertiesOfType(type)
      .map((symbol) => ({ symbol, type: checker.getTypeOfSymbol(symbol) }));
    const [index] = checker.getIndexInfosOfType(type);
    const required = fields.filter(({ type: own }) => !checker.isTypeAssignableTo(checker.getUndefinedType(), own));
    return {
      type: 'object',
      properties: Object.fromEntries(
        fields.map(({ symbol, type: own }) => [symbol.name, { ...convert(own), ...commentOf(symbol) }]),
      ),
      required: required.map(({ symbol }) => symbol.name),
      ...(index && { additionalProperties: convert(index.type) }),
    };
  }

  /**
   * @param {Type} type
   * @returns {Schema}
   */
  function spellOut(type) {
    if (type.flags & (Flag.Any | Flag.Unknown)) return {};
    if (type.isUnion()) return union(type.types);
    if (type.flags & (Flag.Undefined | Flag.Never | Flag.StringLiteral))
      return union(type.flags & Flag.Never ? [] : [type]);
    if (type.flags & Flag.Null) return { type: 'null' };
    if (type.flags & Flag.BooleanLiteral) return { type: 'boolean', const: type === checker.getTrueType() };
    if (type.isNumberLiteral()) return { type: 'number', const: type.value };
    if (type.flags & Flag.StringLike) return { type: 'string' };
    if (type.flags & Flag.NumberLike) return { type: 'number' };
    const element = checker.isArrayLikeType(type) && type.getNumberIndexType();
    if (element) return { type: 'array', items: convert(element) };
    if (type.flags & (Flag.Object | Flag.Intersection | Flag.NonPrimitive) && type.getCallSignatures().length === 0)
      return object(type);
    throw new Error(`An operation's result holds ${checker.typeToString(type)}, which is not JSON.`);
  }

  /**
   * @param {Type} type
   * @returns {Schema}
   */
  function convert(type) {
    const symbol = type.aliasTypeArguments
      ? undefined
      : (type.aliasSymbol ?? (type.isClassOrInterface() && type.symbol));
    if (!symbol) return spellOut(type);
    if (!names.has(type)) {
      const name = symbol.name in schemas ? `${symbol.name}${names.size}` : symbol.name;
      names.set(type, name);
      // Taken before it is spelt out, which may come upon a namesake.
      schemas[name] = {};
      schemas[name] = { ...spellOut(type), ...commentOf(symbol) };
    }
    return { $ref: `#/components/schemas/${names.get(type)}` };
  }

  return { convert, schemas };
}

/**
 * The schema of each operation's result, and the named schemas that those refer to.
 * @param {string} path The module that exports `operations`.
 */
export function schemasOfOutputs(path) {
  const program = ts.createProgram([path], {
    strict: true,
    lib: ['lib.es2023.d.ts'],
    types: [],
    module: ts.ModuleKind.Preserve,
    allowImportingTsExtensions: true,
  });
  const checker = program.getTypeChecker();
  const { convert, schemas } = createConverter(checker);
  const source = program.getSourceFile(path);
  const module = source && checker.getSymbolAtLocation(source);
  const operations = module && checker.tryGetMemberInModuleExports('operations', module);
  if (!operations) throw new Error(`${path} does not export its operations.`);
  const replies = checker.getPropertiesOfType(checker.getTypeOfSymbol(operations)).map((operation) => {
    const type = /** @type {import('typescript').TypeReference} */ (checker.getTypeOfSymbol(operation));
    const [, output] = checker.getTypeArguments(type);
    if (!output) throw new Error(`${operation.name} is not an Operation.`);
    return [operation.name, convert(output)];
  });
  return { replies: Object.fromEntries(replies), schemas };
}
