import { useQuery } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import { use, useState } from 'react';
import { OPENAPI_PATH } from '../../contract/index.ts';
import { PartNotLoaded } from '../changes/parts.tsx';
import { token } from '../data/api.ts';
import { Button } from '../ui/button.tsx';
import { cx, fieldClass } from '../ui/classes.ts';
import { Command } from '../ui/command.tsx';
import { saveFile } from '../ui/download.ts';
import { Ticks } from '../ui/ticks.tsx';
import { Fields, Fold, NamedSchemas, type Schema, typeOf } from './schema.tsx';

interface Body {
  content: { 'application/json': { schema: Schema } };
}

interface Entry {
  operationId: string;
  summary: string;
  tags: [string];
  requestBody: Body;
  responses: { 200: Body };
}

interface OpenApi {
  paths: Record<string, { post: Entry }>;
  components: { schemas: Record<string, Schema> };
}

const ABOUT =
  'Each operation is `POST /api/NAME` with a JSON body and the header `Authorization: Bearer TOKEN`. A refusal is `{"error": {code, message, field}}`. Times are milliseconds since the epoch.';

async function fetchDocument(): Promise<OpenApi> {
  const response = await fetch(OPENAPI_PATH, { headers: { authorization: `Bearer ${token.get()}` } });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error.message);
  return reply;
}

function placeholderFor(name: string, schema: Schema): unknown {
  const [choice] = schema.anyOf ?? schema.oneOf ?? [];
  if (choice) return placeholderFor(name, choice);
  if (schema.enum || 'const' in schema) return schema.enum?.[0] ?? schema.const;
  if (schema.type === 'array') return [placeholderFor(name, schema.items ?? {})];
  if (schema.type === 'object')
    return Object.fromEntries(
      (schema.required ?? []).map((field) => [field, placeholderFor(field, schema.properties?.[field] ?? {})]),
    );
  if (schema.type === 'integer' || schema.type === 'number') return 1;
  return schema.type === 'boolean' ? true : name.toUpperCase();
}

function Details({ entry: { operationId, requestBody, responses } }: { entry: Entry }) {
  const input = requestBody.content['application/json'].schema;
  const result = responses[200].content['application/json'].schema;
  const example = JSON.stringify(placeholderFor('', input));
  const takesNothing = Object.keys(input.properties ?? {}).length === 0;
  return (
    <div className="flex flex-col gap-3 px-3 pt-1 pb-3">
      <Command
        text={`curl ${location.origin}/api/${operationId} -H "Authorization: Bearer $CREWDECK_TOKEN" -d '${example}'`}
      />
      <div className="grid @2xl:grid-cols-2 grid-cols-1 gap-4">
        <div>
          <h4 className="pb-1 pl-5 font-medium">
            Input {takesNothing && <span className="ml-1 font-normal text-muted">none</span>}
          </h4>
          <Fields schema={input} />
        </div>
        <div>
          <h4 className="pb-1 pl-5 font-medium">
            Result{' '}
            <code className="ml-1 font-mono font-normal text-muted text-xs">{typeOf(result, use(NamedSchemas))}</code>
          </h4>
          <Fields schema={result} />
        </div>
      </div>
    </div>
  );
}

function Group({ tag, entries }: { tag: string; entries: Entry[] }) {
  return (
    <section aria-label={tag} className="flex flex-col gap-2">
      <h3 className="font-semibold capitalize">{tag}</h3>
      <ul className="divide-y overflow-hidden rounded-lg border">
        {entries.map((entry) => (
          <li key={entry.operationId}>
            <Fold
              className="px-3 py-2"
              summary={
                <span className="flex min-w-0 @lg:flex-row flex-col gap-x-3">
                  <code className="@lg:w-44 shrink-0 font-medium font-mono text-xs/5">{entry.operationId}</code>
                  <span className="text-muted">
                    <Ticks text={entry.summary} />
                  </span>
                </span>
              }
            >
              <Details entry={entry} />
            </Fold>
          </li>
        ))}
      </ul>
    </section>
  );
}

export default function Reference() {
  const query = useQuery({ queryKey: [OPENAPI_PATH], queryFn: fetchDocument });
  const document = query.data;
  const [filter, setFilter] = useState('');
  const words = filter.toLowerCase().split(/\s+/);
  const entries = Object.values(document?.paths ?? {})
    .map(({ post }) => post)
    .filter(({ operationId, summary }) =>
      words.every((word) => `${operationId} ${summary}`.toLowerCase().includes(word)),
    );
  const tags = [...new Set(entries.map(({ tags: [tag] }) => tag))].sort();
  return (
    <div className="relative h-full overflow-y-auto bg-surface">
      <div className="mx-auto flex max-w-4xl flex-col gap-5 @lg:p-8 p-4">
        <div className="flex flex-col gap-2">
          <h2 className="font-semibold text-base">API reference</h2>
          <p className="text-muted">
            <Ticks text={ABOUT} />
          </p>
          <div className="flex gap-2">
            <input
              type="search"
              data-entry
              aria-label="Filter operations"
              placeholder="Filter operations"
              className={cx(fieldClass, 'min-w-0 flex-1')}
              value={filter}
              onChange={({ target }) => setFilter(target.value)}
            />
            <Button
              icon={Download}
              disabled={!document}
              onClick={() => saveFile('crewdeck-openapi.json', JSON.stringify(document, null, 2))}
            >
              OpenAPI
            </Button>
          </div>
        </div>
        <PartNotLoaded what="The reference" query={query} />
        {document && tags.length === 0 && <p className="text-muted">No operation matches. Try a shorter word.</p>}
        <NamedSchemas value={document?.components.schemas ?? {}}>
          {tags.map((tag) => (
            <Group key={tag} tag={tag} entries={entries.filter(({ tags: [own] }) => own === tag)} />
          ))}
        </NamedSchemas>
      </div>
    </div>
  );
}
