import { Devices } from '../access/devices.tsx';
import { Tokens } from '../access/tokens.tsx';
import { ChangeSettings } from '../changes/settings.tsx';
import { NotificationSettings } from '../notify/settings.tsx';
import { TeamSettings } from '../team/settings.tsx';
import { CheckAgain, Checks } from './checks.tsx';
import { Folders } from './folders.tsx';
import { General } from './general.tsx';
import { Providers } from './providers.tsx';
import { Rules } from './rules.tsx';
import { Section } from './section.tsx';

export default function SettingsView() {
  return (
    <div className="relative h-full overflow-y-auto bg-surface">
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
  );
}
