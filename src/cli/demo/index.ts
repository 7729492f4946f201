import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { type Hub, type HubOptions, startHub } from '../../server/index.ts';
import { connectTo } from '../connection.ts';
import { addAutomation } from './automation.ts';
import { cast, scenes } from './cast.ts';
import { projectFiles, projectScenes, startProject } from './project.ts';
import { sampleFiles } from './sample.ts';
import { lead, teamScenes } from './team.ts';

async function createSample(folder: string, files: Record<string, string>): Promise<void> {
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), text);
  }
  const own = [
    'user.name=Crewdeck demo',
    'user.email=demo@crewdeck.invalid',
    'commit.gpgSign=false',
    'core.hooksPath=.git/hooks',
  ];
  const git = (...args: string[]) => promisify(execFile)('git', ['-C', folder, ...args]);
  await git('init', '--initial-branch=main', '--template=');
  for (const setting of own) await git('config', ...setting.split('='));
  await git('add', '--all');
  await git('commit', '--message=Open the shop');
}

/** Everything that the demo makes goes when its hub closes. It uses a named data folder only if that one is empty. */
export async function startDemo(options: Partial<HubOptions>) {
  const base = await mkdtemp(join(tmpdir(), 'crewdeck-demo-'));
  const folder = join(base, 'shop');
  const script = join(base, 'scenes.json');
  const isFree = options.dataDir && (await readdir(options.dataDir).catch(() => [])).length === 0;
  const dataDir = (isFree && options.dataDir) || join(base, 'data');
  let started: Hub | undefined;
  async function close(): Promise<void> {
    await started?.close();
    for (const path of started ? [base, dataDir] : [base]) await rm(path, { recursive: true, force: true });
  }

  try {
    await Promise.all([createSample(folder, sampleFiles), writeFile(script, JSON.stringify(scenes))]);
    started = await startHub({ ...options, dataDir, port: options.port ?? 0, demo: true });
    const { call } = connectTo(started);
    const { id } = await call('folder.add', { path: folder, name: 'demo-shop' });
    await call('budget.set', { scope: 'day', usd: 10 });
    await call('provider.add', { id: 'demo', kind: 'scripted', command: script });
    await call('rule.add', { folder: id, grant: { kind: 'command', prefix: 'npm pkg set', sandboxedOnly: false } });
    for (const { steps: _, ...role } of cast) await call('session.create', { folder: id, provider: 'demo', ...role });
    const teamScript = join(base, 'team.json');
    await writeFile(teamScript, JSON.stringify(teamScenes));
    await call('provider.add', { id: 'demo-team', kind: 'scripted', command: teamScript });
    await call('session.create', { folder: id, provider: 'demo-team', ...lead });
    const [shipping, workerScript] = [join(base, 'shipping'), join(base, 'workers.json')];
    await Promise.all([createSample(shipping, projectFiles), writeFile(workerScript, JSON.stringify(projectScenes))]);
    await startProject(call, shipping, workerScript);
    await addAutomation(call, id, base);
    const terminal = await call('terminal.open', { folder: id, title: 'dev server' });
    await call('terminal.type', { id: terminal.id, text: ' node server.js\r' });
    return { hub: { ...started, close }, dataDir, folder };
  } catch (error) {
    await close();
    throw error;
  }
}
