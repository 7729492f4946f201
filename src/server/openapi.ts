import { readFile } from 'node:fs/promises';
import manifest from '../../package.json' with { type: 'json' };
import { inputSchemaOf, type Operation, operations, refusalStatus } from '../contract/index.ts';
import { mayCall } from './dispatch.ts';

/** Made from the operations' result types by scripts/reply-schemas.js. */
interface ReplySchemas {
  replies: Record<string, object>;
  schemas: Record<string, object>;
}

const asJson = (schema: object | undefined) => ({ 'application/json': { schema } });

const REFUSAL = {
  description: `A refusal. Its code goes with the status: ${Object.entries(refusalStatus)
    .map(([code, status]) => `${status} ${code}`)
    .join(', ')}.`,
  content: asJson({
    type: 'object',
    required: ['error'],
    properties: {
      error: {
        type: 'object',
        required: ['code', 'message'],
        properties: {
          code: { type: 'string', enum: Object.keys(refusalStatus) },
          message: { type: 'string', description: 'What happened and how to mend it.' },
          field: { type: 'string', description: 'The input at fault.' },
        },
      },
    },
  }),
};

const IDEMPOTENCY_KEY = {
  name: 'Idempotency-Key',
  in: 'header',
  description: 'A mutation that is repeated within a day under the same key takes effect once.',
  schema: { type: 'string' },
};

function describe(name: string, operation: Operation, reply: object | undefined) {
  return {
    operationId: name,
    summary: operation.summary,
    tags: name.split('.').slice(0, 1),
    ...(operation.caller === 'anyone' && { security: [] }),
    ...(operation.kind === 'mutation' && { parameters: [{ $ref: '#/components/parameters/IdempotencyKey' }] }),
    requestBody: { required: true, content: asJson(inputSchemaOf(operation)) },
    responses: {
      200: { description: 'The result.', content: asJson(reply) },
      default: { $ref: '#/components/responses/Refusal' },
    },
  };
}

/** The OpenAPI 3.1 document of what the user's tokens may call. */
export async function openApiDocument(url: string) {
  const file = new URL('./reply-schemas.json', import.meta.url);
  const { replies, schemas }: ReplySchemas = JSON.parse(await readFile(file, 'utf8'));
  const paths = Object.entries<Operation>(operations)
    .filter(([, operation]) => mayCall({ type: 'user' }, operation))
    .map(([name, operation]) => [`/api/${name}`, { post: describe(name, operation, replies[name]) }]);
  return {
    openapi: '3.1.0',
    info: {
      title: 'Crewdeck',
      version: manifest.version,
      description: 'Every operation is a POST with a JSON body. Times are milliseconds since the epoch.',
    },
    servers: [{ url }],
    security: [{ token: [] }],
    paths: Object.fromEntries(paths),
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer', description: 'From `crewdeck token new NAME`.' } },
      parameters: { IdempotencyKey: IDEMPOTENCY_KEY },
      responses: { Refusal: REFUSAL },
      schemas,
    },
  };
}
