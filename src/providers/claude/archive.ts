import { once } from 'node:events';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';
import type * as Sdk from '@anthropic-ai/claude-agent-sdk';
import type { Archive, Saved } from '../archive.ts';
import type { DriverOptions } from '../driver.ts';
import { configDirectory } from './folder.ts';
import { turnsOf } from './past.ts';

type Functions = Pick<typeof Sdk, 'listSessions' | 'getSessionInfo' | 'getSessionMessages' | 'forkSession'>;
type Call = <Name extends keyof Functions>(
  name: Name,
  ...args: Parameters<Functions[Name]>
) => Promise<Awaited<ReturnType<Functions[Name]>>>;

const SERVE = `
const { parentPort, workerData } = require('node:worker_threads');
parentPort.on('message', async ({ name, args }) => parentPort.postMessage(await (await import(workerData))[name](...args)));`;

/**
 * The SDK's session functions find their files through `process.env`, so they run in a thread that has the provider's.
 * That also keeps a long transcript's parsing off the hub's thread. Make one call at a time; a failure ends the thread.
 */
async function withSdk<T>({ env }: DriverOptions, work: (call: Call) => Promise<T>): Promise<T> {
  const worker = new Worker(SERVE, {
    eval: true,
    execArgv: [],
    env: { ...env, CLAUDE_CONFIG_DIR: configDirectory(env) },
    workerData: pathToFileURL(createRequire(import.meta.url).resolve('@anthropic-ai/claude-agent-sdk')).href,
  });
  return work(async (name, ...args) => {
    worker.postMessage({ name, args });
    return (await once(worker, 'message'))[0];
  }).finally(() => worker.terminate());
}

const savedOf = (info: Sdk.SDKSessionInfo): Saved => ({
  id: info.sessionId,
  title: info.customTitle ?? info.firstPrompt ?? info.summary,
  path: info.cwd ?? '',
  updatedAt: info.lastModified,
});

export const createArchive = (driver: DriverOptions): Archive => ({
  list: () => withSdk(driver, async (call) => (await call('listSessions')).map(savedOf)),
  read: (id) =>
    withSdk(driver, async (call) => {
      const info = await call('getSessionInfo', id);
      if (!info) throw new Error('There is no such conversation.');
      const saved = savedOf(info);
      return { ...saved, turns: await turnsOf(await call('getSessionMessages', id), saved) };
    }),
  fork: (id, upToMessageId) =>
    withSdk(driver, async (call) => (await call('forkSession', id, { upToMessageId })).sessionId),
  terminal: (id) => ({
    words: [driver.command ?? 'claude', ...driver.args, '--resume', id],
    env: { CLAUDE_CONFIG_DIR: driver.env.CLAUDE_CONFIG_DIR },
  }),
});
