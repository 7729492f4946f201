import { useRef } from 'react';
import { Devices } from '../access/devices.tsx';
import { Tokens } from '../access/tokens.tsx';
import { barClass } from '../changes/parts.tsx';
import { ChangeSettings } from '../changes/settings.tsx';
import { NotificationSettings } from '../notify/settings.tsx';
import { TeamSettings } from '../team/settings.tsx';
import { CheckAgain, Checks } from './checks.tsx';
import { Folders } from './folders.tsx';
import { General } from './general.tsx';
import { GoTo } from './go-to.tsx';
import { Providers } from './providers.tsx';
import { Rules } from './rules.tsx';
import { Section } from './section.tsx';

export default function SettingsView() {
  const page = useRef<HTMLDivElement>(null);
  return (
    <div className="flex h-full flex-col bg-surface">
      <div className={barClass}>
        <h2 className="mr-auto font-semibold">Settings</h2>
        <GoTo page={page} />
      </div>
      <div ref={page} data-entry className="outline-none relative min-h-0 flex-1 scroll-pt-4 overflow-y-auto">
        <div className="mx-auto flex max-w-3xl flex-col gap-8 @lg:p-8 p-4">
          <Folders />
          <Providers />
          <Rules />
          <General />
          <TeamSettings />
          <NotificationSettings />
          <Devices />
          <Tokens />
          <ChangeSettings />
          <Section title="Checks" about="What works on this machine, and how to mend the rest." action={<CheckAgain />}>
            <Checks />
          </Section>
        </div>
      </div>
    </div>
  );
}
