import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import type { Handlers } from '../contract/index.ts';
import { reportFault } from '../store/index.ts';
import type { Dependencies } from './context.ts';
import type { Coordinator } from './hub/coordinator.ts';
import { assertInstalled } from './temporal.ts';

export { withoutTemporalSecrets } from './temporal.ts';
export type Fleet = ReturnType<typeof createFleet>;

export const assertPools = (): void => assertInstalled('hub');

export function loadRunner() {
  assertInstalled('runner');
  return import('./runner/index.ts');
}

/** Holds each session that has a pool until a runner has seated it. The rest loads when a pool is first used. */
export function createFleet(dependencies: Dependencies) {
  const { store, sessions } = dependencies;
  let loading: Promise<Coordinator> | undefined;
  let coordinator: Coordinator | undefined;
  let open = false;

  function load(): Promise<Coordinator> {
    loading ??= import('./hub/coordinator.ts').then(({ Coordinator }) => {
      coordinator = new Coordinator(dependencies);
      return coordinator;
    });
    return loading;
  }

  const seatOf = (sessionId: string) => coordinator?.seatOf(sessionId);
  sessions.hooks.seats.push(seatOf);
  sessions.hooks.holds.push((sessionId) => {
    const pool = sessions.poolOf(sessionId);
    if (!pool || seatOf(sessionId) || sessions.get(sessionId).turn) return undefined;
    return { gate: 'machine', text: coordinator?.whyWaiting(sessionId, pool) ?? `Waiting for the pool ${pool}` };
  });
  store.listen((_, event) => {
    if (!open || event.type !== 'session.changed' || event.session.hold?.gate !== 'machine') return;
    load()
      .then((loaded) => loaded.place(event.session.id))
      .catch(reportFault);
  });

  return {
    handlers: { 'machine.list': async () => (await load()).pools() } satisfies Partial<Handlers>,
    async accept(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
      if (open) (await load()).machines.accept(request, socket, head);
      else socket.destroy();
    },
    start(): void {
      open = true;
    },
    /** The turns on runners are parked before this returns, so they go on after a restart. */
    async close(): Promise<void> {
      open = false;
      await (coordinator ?? (await loading))?.close();
    },
  };
}
