import { ChevronRight } from 'lucide-react';
import { createContext, type ReactNode, use, useState } from 'react';
import { Ticks } from '../ui/ticks.tsx';

/** The part of JSON Schema that the hub's document uses. */
export interface Schema {
  $ref?: string;
  type?: string | string[];
  description?: string;
  const?: unknown;
  enum?: unknown[];
  default?: unknown;
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
}

export const NamedSchemas = createContext<Record<string, Schema>>({});

const nameIn = (ref: string) => ref.slice(ref.lastIndexOf('/') + 1);
const valuesOf = ({ additionalProperties: values }: Schema) => (typeof values === 'object' ? values : undefined);

/** As TypeScript would write it. A named set of words is spelt out. */
export function typeOf(schema: Schema, named: Record<string, Schema>): string {
  const { $ref, items, type } = schema;
  const choices = schema.anyOf ?? schema.oneOf;
  const values = valuesOf(schema);
  if ($ref) return named[nameIn($ref)]?.enum ? typeOf(named[nameIn($ref)] ?? {}, named) : nameIn($ref);
  if (choices) return [...new Set(choices.map((choice) => typeOf(choice, named)))].join(' | ');
  if (schema.enum || 'const' in schema)
    return (schema.enum ?? [schema.const]).map((value) => JSON.stringify(value)).join(' | ');
  if (items) return `${typeOf(items, named).replace(/^.* \| .*$/, '($&)')}[]`;
  if (values) return `Record<string, ${typeOf(values, named)}>`;
  return [type ?? 'any'].flat().join(' | ');
}

/** The objects that a value can be, or be a list of. */
function shapesOf(schema: Schema, named: Record<string, Schema>): Schema[] {
  if (Object.keys(schema.properties ?? {}).length > 0) return [schema];
  const inner = schema.$ref ? named[nameIn(schema.$ref)] : (schema.items ?? valuesOf(schema));
  return (schema.anyOf ?? schema.oneOf ?? (inner ? [inner] : [])).flatMap((part) => shapesOf(part, named));
}

/** Its content is rendered once it is open, since schemas can hold themselves. */
export function Fold({
  summary,
  className,
  children,
}: {
  summary: ReactNode;
  className?: string;
  children: ReactNode;
}) {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className={`flex cursor-pointer gap-1.5 hover:bg-hover ${className}`}>
        <ChevronRight size={14} aria-hidden className={`mt-[3px] text-muted ${open ? 'rotate-90' : ''}`} />
        {summary}
      </summary>
      {open && children}
    </details>
  );
}

function FieldRow({ name, schema, required }: { name: string; schema: Schema; required: boolean }) {
  const named = use(NamedSchemas);
  const line = (
    <span className="wrap-anywhere min-w-0">
      <code className="font-mono text-xs">
        {name}
        {!required && '?'}: <span className="text-muted">{typeOf(schema, named)}</span>
        {'default' in schema && <span className="text-muted"> = {JSON.stringify(schema.default)}</span>}
      </code>
      {schema.description && (
        <span className="block text-muted text-xs">
          <Ticks text={schema.description} />
        </span>
      )}
    </span>
  );
  if (shapesOf(schema, named).length === 0) return <li className="py-0.5 pl-5">{line}</li>;
  return (
    <li>
      <Fold summary={line} className="rounded-md py-0.5">
        <div className="ml-1.5 border-l pl-1.5">
          <Fields schema={schema} />
        </div>
      </Fold>
    </li>
  );
}

export function Fields({ schema }: { schema: Schema }) {
  return shapesOf(schema, use(NamedSchemas)).map((shape, index) => (
    <ul key={JSON.stringify(shape)}>
      {index > 0 && <li className="py-0.5 pl-5 text-muted text-xs italic">or</li>}
      {Object.entries(shape.properties ?? {}).map(([name, field]) => (
        <FieldRow key={name} name={name} schema={field} required={shape.required?.includes(name) ?? false} />
      ))}
    </ul>
  ));
}
