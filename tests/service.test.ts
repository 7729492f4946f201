import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { worldForTest } from './support/deck.ts';
import { serve } from './support/serve.ts';
import { connectUser } from './support/user.ts';
import { writeFiles } from './support/world.ts';

test.each([{ INVOCATION_ID: '1' }, { XPC_SERVICE_NAME: 'dev.crewdeck' }])(
  "a hub that starts with %o finds the user's tools, and keeps Temporal's key from them",
  async (marker) => {
    const world = await worldForTest();
    writeFiles(world.home, {
      '.bash_profile': 'printf Welcome; . ~/.bashrc',
      '.bashrc':
        'case $- in *i*) ;; *) return ;; esac\nexport PATH="$HOME/my tools:$PATH" FROM_SHELL=shell FROM_UNIT=shell',
      'my tools/mine': '#!/bin/sh\necho "$FROM_SHELL $FROM_UNIT$TEMPORAL_API_KEY"',
    });
    chmodSync(join(world.home, 'my tools/mine'), 0o755);
    const hub = await serve({
      ...world,
      env: { ...world.env, PATH: '/usr/bin:/bin', FROM_UNIT: 'unit', TEMPORAL_API_KEY: 'for the hub alone', ...marker },
    });
    onTestFinished(() => hub.stop());
    const user = await connectUser(hub);
    onTestFinished(user.close);
    await user.call('folder.add', { path: world.folder });
    await user.call('provider.add', { id: 'scripted', kind: 'scripted' });
    await user.call('rule.add', { folder: 'shop', grant: { kind: 'all_commands' } });
    const { id } = await user.call('session.create', { folder: 'shop', provider: 'scripted' });
    await user.turn(id, [{ run: 'mine' }]);
    expect((await user.items(id)).find(({ type }) => type === 'tool').output.trim()).toBe('shell unit');
  },
);
