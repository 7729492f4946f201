import { parse } from 'node:path';
import { eq, sql } from 'drizzle-orm';
import type { Secrets } from '../connections/index.ts';
import {
  type ApprovalSetting,
  abilitiesOf,
  acpPresets,
  type Check,
  type Handlers,
  type Mode,
  type Model,
  messageOf,
  type ParsedInput,
  type Provider,
  type ProviderKind,
  Refusal,
  UNGATED,
} from '../contract/index.ts';
import { expandHome, folders } from '../folders/index.ts';
import { reportFault, type Store, unlessInUse } from '../store/index.ts';
import type { Driver, DriverOptions } from './driver.ts';
import type { Processes } from './processes.ts';
import { providers } from './tables.ts';

const BUILT_IN = ['claude', 'codex'] as const;

const kinds: Record<ProviderKind, () => Promise<{ createDriver(options: DriverOptions): Driver }>> = {
  claude: () => import('./claude/index.ts'),
  codex: () => import('./codex/index.ts'),
  acp: () => import('./acp/index.ts'),
  scripted: () => import('./scripted/index.ts'),
};

export const loadDriver = (kind: ProviderKind, options: () => DriverOptions): Promise<Driver> =>
  kinds[kind]().then((module) => module.createDriver(options()));

type Row = typeof providers.$inferSelect;

/** A driver for one version of a provider's configuration, kept until its last user lets go. */
interface Loaded {
  driver: Promise<Driver>;
  users: number;
  outdated: boolean;
  models?: Promise<Model[]>;
}

export interface DriverLease<Part extends keyof Driver = keyof Driver> {
  driver: Promise<Pick<Driver, Part>>;
  /** The provider has been changed or removed since. */
  outdated(): boolean;
  release(): void;
}

export type Providers = ReturnType<typeof createProviders>;

export function createProviders(
  store: Store,
  hub: { dataDir: string; env: Record<string, string>; processes: Processes; secrets: Secrets },
) {
  const { db } = store;
  const loaded = new Map<string, Loaded>();
  db.insert(providers)
    .values(BUILT_IN.map((id) => ({ id, kind: id })))
    .onConflictDoNothing()
    .run();

  const isBuiltIn = (id: string) => BUILT_IN.some((name) => name === id);
  const view = ({ env, ...row }: Row): Provider => ({ ...row, builtIn: isBuiltIn(row.id), envNames: Object.keys(env) });
  const list = () => db.select().from(providers).orderBy(sql`rowid`).all().map(view);
  const find = (id: string) => db.select().from(providers).where(sql`${providers.id} = ${id} collate nocase`).get();

  function row(id: string): Row {
    const found = find(id);
    if (found) return found;
    const known = list().map((provider) => provider.id);
    throw new Refusal('not_found', `provider: there is no provider "${id}". Choose ${known.join(', ')}.`, 'provider');
  }

  function load(id: string): Loaded {
    let entry = loaded.get(id);
    if (!entry) {
      const { kind, preset, command, args, env } = row(id);
      const opened = () =>
        Object.entries(env).map(([name, value]) => [name, hub.secrets.open(value, `${name} of the provider ${id}`)]);
      const options = (): DriverOptions => ({
        id,
        preset,
        command: command && expandHome(command),
        args,
        env: { ...hub.env, ...Object.fromEntries(opened()) },
        dataDir: hub.dataDir,
        processes: hub.processes.branch(),
      });
      entry = { driver: loadDriver(kind, options), users: 0, outdated: false };
      loaded.set(id, entry);
    }
    return entry;
  }

  const closeDriver = (entry: Loaded) => entry.driver.then((driver) => driver.close()).catch(reportFault);

  function lease(id: string): DriverLease {
    const entry = load(id);
    entry.users++;
    return {
      driver: entry.driver,
      outdated: () => entry.outdated,
      release() {
        if (--entry.users === 0 && entry.outdated) void closeDriver(entry);
      },
    };
  }

  async function using<T>(id: string, work: (driver: Driver) => Promise<T>): Promise<T> {
    const { driver, release } = lease(id);
    return driver.then(work).finally(release);
  }

  function retire(id: string): void {
    const entry = loaded.get(id);
    if (!entry) return;
    loaded.delete(id);
    entry.outdated = true;
    if (entry.users === 0) void closeDriver(entry);
  }

  function update({ id: typedId, env: envChanges, ...changes }: ParsedInput<'provider.update'>): Provider {
    const before = row(typedId);
    const after = { ...before, ...changes, env: { ...before.env } };
    for (const [name, value] of Object.entries(envChanges ?? {})) {
      if (value === null) delete after.env[name];
      else after.env[name] = hub.secrets.seal(value);
    }
    if (after.kind === 'acp' && !after.preset && !after.command) {
      throw new Refusal('invalid', 'command: an ACP provider needs a command or a preset.', 'command');
    }
    db.update(providers).set(after).where(eq(providers.id, before.id)).run();
    const program = ({ command, args, env }: Row) => JSON.stringify([command, args, env]);
    // Whoever hears of the change must find the old driver outdated. After a rollback it is only loaded again.
    if (program(before) !== program(after)) retire(before.id);
    store.emit('board', { type: 'list.changed', resource: 'provider' });
    return view(after);
  }

  /** Refuses a set-up whose folder, mode or approval setting cannot be enforced on its provider. */
  function assertEnforced(setup: { providerId: string; folderId: string; mode?: Mode; approval?: ApprovalSetting }) {
    const { providerId, folderId, mode = 'act', approval = 'review' } = setup;
    const { modes, approvals, remote } = abilitiesOf(row(providerId));
    if (!remote && db.select().from(folders).where(eq(folders.id, folderId)).get()?.connectionId) {
      const message = `provider: ${providerId} cannot work in a remote folder, as its own tools would act on this machine. Use Claude Code or Codex.`;
      throw new Refusal('invalid', message, 'provider');
    }
    const refuse = (field: string, value: string) =>
      new Refusal('invalid', `${field}: ${value} cannot be enforced on ${providerId}. ${UNGATED}.`, field);
    if (!modes.includes(mode)) throw refuse('mode', mode);
    if (!approvals.includes(approval)) throw refuse('approval', approval);
  }

  function models(id: string): Promise<Model[]> {
    const entry = load(id);
    entry.models ??= using(id, (driver) => driver.models()).catch((error: unknown) => {
      entry.models = undefined;
      throw new Refusal('conflict', `${id} did not list its models: ${messageOf(error)}`);
    });
    return entry.models;
  }

  async function diagnose(): Promise<Check[]> {
    const findings = list().map(async ({ id }) => {
      const checks = await using(id, (driver) => driver.diagnose()).catch((error: unknown) => [
        { topic: 'program', status: 'failed', detail: messageOf(error) } as const,
      ]);
      return checks.map((check) => ({ ...check, subject: id }));
    });
    return (await Promise.all(findings)).flat();
  }

  const handlers = {
    'provider.list': list,
    'provider.add': ({ kind, preset: chosen, ...settings }) => {
      if (find(settings.id)) throw new Refusal('conflict', `id: there is already a provider "${settings.id}".`, 'id');
      if (chosen && kind !== 'acp') throw new Refusal('invalid', 'preset: only the kind acp has presets.', 'preset');
      const named = acpPresets.find((name) => kind === 'acp' && name === parse(settings.command ?? '').name);
      db.insert(providers)
        .values({ id: settings.id, kind, preset: chosen ?? named })
        .run();
      return update(settings);
    },
    'provider.update': update,
    'provider.remove': (input) => {
      const { id } = row(input.id);
      if (isBuiltIn(id)) throw new Refusal('conflict', `id: ${id} is built in and cannot be removed.`, 'id');
      unlessInUse(
        `${id} still has sessions, projects, cards, orchestrators or repeating tasks. Delete them first, archived sessions too.`,
        () => db.delete(providers).where(eq(providers.id, id)).run(),
      );
      store.afterCommit(() => retire(id));
      store.emit('board', { type: 'list.changed', resource: 'provider' });
      return null;
    },
    'provider.models': ({ id }) => models(row(id).id),
  } satisfies Partial<Handlers>;

  return {
    get: (id: string) => view(row(id)),
    list,
    assertEnforced,
    lease,
    using,
    diagnose,
    handlers,
    close: () => Promise.all([...loaded.values()].map(closeDriver)),
  };
}
