import type { Operation, SessionKind } from '../contract/index.ts';
import type { ToolResult, ToolSpec } from '../providers/index.ts';
import { type Dispatch, mayCall } from './dispatch.ts';
import { refusalOf } from './http.ts';
import { tooDeep } from './json.ts';
import { loadSchemas } from './schemas.ts';

/** The operations that sessions may call, as tools for their agents. */
export function createTools(dispatch: () => Dispatch) {
  const specs = new Map<SessionKind, ToolSpec[]>();
  return {
    async list(kind: SessionKind): Promise<ToolSpec[]> {
      const { operations, inputSchemaOf } = await loadSchemas();
      const own =
        specs.get(kind) ??
        Object.entries<Operation>(operations)
          .filter(([, operation]) => mayCall({ type: 'session', id: '', kind }, operation))
          .map(([name, operation]) => ({
            name,
            description: operation.summary,
            inputSchema: inputSchemaOf(operation),
          }));
      specs.set(kind, own);
      return own;
    },
    async call(
      session: { id: string; kind: SessionKind },
      name: string,
      input: unknown,
      signal: AbortSignal,
    ): Promise<ToolResult> {
      const body = async () => {
        try {
          return JSON.stringify(input ?? {});
        } catch {
          // It came as JSON, so only the stack can have given out.
          throw tooDeep();
        }
      };
      const caller = { type: 'session', id: session.id, kind: session.kind } as const;
      return dispatch()({ name, caller, body, signal, idempotencyKey: undefined }).then(
        (text) => ({ text, isError: false }),
        (error: unknown) => ({ text: refusalOf(error).message, isError: true }),
      );
    },
  };
}
