import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { Readable, Writable } from 'node:stream';
import {
  type ClientContext,
  client,
  type InitializeResponse,
  ndJsonStream,
  PROTOCOL_VERSION,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type SessionUpdate,
} from '@agentclientprotocol/sdk';
import { messageOf, oneLine } from '../../contract/index.ts';
import { systemClock, within } from '../../store/index.ts';
import type { DriverOptions } from '../driver.ts';
import { valueAt } from './fields.ts';
import type { Launch, Place, Preset } from './preset.ts';

const GREETING_MS = 60_000;
const STDERR_CHARS = 600;

export interface Listener {
  update(update: SessionUpdate): void;
  permit(request: RequestPermissionRequest, signal: AbortSignal): Promise<RequestPermissionResponse>;
}

export interface Setup extends DriverOptions {
  known: Preset | undefined;
}

/** A running agent program that has answered the protocol's greeting. */
export interface Program {
  agent: ClientContext;
  greeting: InitializeResponse;
  withoutTools: Launch['withoutTools'];
  /** Resolves with what the program last said. */
  ended: Promise<string>;
  isGone(): boolean;
}

export class NotInstalled extends Error {}

/** The program runs until `setup.processes` are killed, which the caller sees to also if this fails. */
export async function startProgram(setup: Setup, place: Place, listener?: Listener): Promise<Program> {
  const { known, processes } = setup;
  const command = setup.command ?? known?.command ?? '';
  const notStarted = (error: unknown): never => {
    if (valueAt(error, 'code') !== 'ENOENT') throw error;
    const hint = /\s/.test(command) ? ' The command is the program alone: give its arguments separately.' : '';
    throw new NotInstalled(`${command} was not found.${hint}`);
  };
  const launch = await known?.launch({ ...setup, command }, place).catch(notStarted);
  const args = [...setup.args.filter((arg) => !launch?.args.includes(arg)), ...(launch?.args ?? [])];
  const child = processes.spawn(command, args, { cwd: place.cwd, env: { ...setup.env, ...launch?.env } });
  let stderr = '';
  child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
    stderr = (stderr + chunk).slice(-STDERR_CHARS);
  });
  // Not `close`: a command that it left running may hold its pipes open.
  const ended = once(child, 'exit')
    .then(([code, signal]) =>
      `${command} ended (${signal ?? `exit code ${code}`}). ${oneLine(stderr, STDERR_CHARS)}`.trim(),
    )
    .catch(messageOf)
    .finally(() => Promise.allSettled((launch?.staged ?? []).map((path) => rm(path))));
  await once(child, 'spawn').catch(notStarted);

  const connection = client({ name: 'crewdeck' })
    .onNotification('session/update', ({ params }) => listener?.update(params.update))
    .onRequest(
      'session/request_permission',
      ({ params, signal }) => listener?.permit(params, signal) ?? { outcome: { outcome: 'cancelled' } },
    )
    .connect(ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>));
  child.once('exit', () => connection.close());
  // One that has hung up is of no more use, and `ended` must resolve.
  void connection.closed.then(() => within(systemClock, 200, ended)).then(() => child.kill('SIGKILL'));
  const isGone = () => connection.signal.aborted;

  const greeted = connection.agent
    .request('initialize', { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} })
    .catch(async (error: unknown) => {
      throw isGone() ? new Error(await ended) : error;
    });
  const greeting = await within(systemClock, GREETING_MS, greeted);
  if (!greeting) throw new Error(`${command} did not answer. Do its arguments make it speak ACP?`);
  if (greeting.protocolVersion !== PROTOCOL_VERSION) {
    throw new Error(`${command} speaks version ${greeting.protocolVersion} of ACP, and Crewdeck ${PROTOCOL_VERSION}.`);
  }
  return { agent: connection.agent, greeting, withoutTools: launch?.withoutTools, ended, isGone };
}
