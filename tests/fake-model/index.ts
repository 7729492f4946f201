import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { anthropic } from './anthropic.ts';
import { gemini } from './gemini.ts';
import { responses } from './responses.ts';

const APIS = { '/messages': anthropic, '/responses': responses, ':streamGenerateContent': gemini };

/** A tool call in neutral terms, which each API words as its program expects. Paths are absolute. */
export type FakeCall =
  | { read: string }
  | { write: string; text: string }
  | { edit: string; from: string; to: string }
  | { run: string; outsideSandbox?: boolean }
  | { ask: string; options: string[] }
  | { plan: string }
  | { todos: { text: string; status: 'pending' | 'in_progress' | 'completed' }[] }
  /** One of Crewdeck's own tools. */
  | { crewdeck: string; input: unknown }
  /** Any tool by the program's own name. */
  | { tool: string; input: unknown };

/** The answer to one model request. */
export interface FakeReply {
  think?: string;
  /** An iterable is streamed piece by piece, so a test can hold a reply open until it has seen something. */
  say?: string | Iterable<string> | AsyncIterable<string>;
  calls?: FakeCall[];
  usage?: { input: number; output: number };
  error?: 'bad_key' | 'no_credit' | 'overloaded' | { rateLimitSeconds: number };
  /** Sent with the response, as an account's rate-limit windows are. */
  headers?: Record<string, string>;
  /** Codex only: the rate limit is that of a ChatGPT plan. */
  subscription?: boolean;
}

export interface FakeRequest {
  path: string;
  headers: Record<string, string | string[] | undefined>;
  /** The JSON body as sent. */
  raw: string;
}

/**
 * A model API on loopback for Claude Code, Codex and Gemini CLI. `on(trigger, ...replies)` queues replies for the conversation
 * whose latest registered trigger is `trigger`. Any other request is answered "OK.".
 */
export async function startFakeModel() {
  const queues = new Map<string, FakeReply[]>();
  const requests: FakeRequest[] = [];
  const paths: string[] = [];

  function nextReply(raw: string): FakeReply {
    const places = [...queues.keys()].map((trigger) => ({ trigger, at: raw.lastIndexOf(trigger) }));
    const latest = places.filter(({ at }) => at >= 0).sort((a, b) => b.at - a.at)[0];
    return (latest && queues.get(latest.trigger)?.shift()) ?? { say: 'OK.' };
  }

  const server = createServer(async (incoming, response) => {
    const request = { path: incoming.url ?? '', headers: incoming.headers, raw: await text(incoming).catch(() => '') };
    paths.push(request.path);
    const api = Object.entries(APIS).find(([part]) => request.path.includes(part))?.[1];
    if (!api || !request.raw) return void response.writeHead(404).end();
    await api(request, response, () => {
      requests.push(request);
      const reply = nextReply(request.raw);
      for (const [name, value] of Object.entries(reply.headers ?? {})) response.setHeader(name, value);
      return reply;
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as { port: number }).port}`,
    /** The requests that took a reply. */
    requests,
    /** The path of every request, also of those that took none. */
    paths,
    on(trigger: string, ...replies: FakeReply[]) {
      queues.set(trigger, [...(queues.get(trigger) ?? []), ...replies]);
    },
    /** Whether `words` have reached the model. */
    saw: (words: string) => requests.some(({ raw }) => raw.includes(JSON.stringify(words).slice(1, -1))),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** A reply that says `first`, and `rest` once it is released. */
export function heldReply(first: string, rest = '') {
  let release: () => void;
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  async function* say() {
    yield first;
    await released;
    yield rest;
  }
  return { say: say(), release };
}
