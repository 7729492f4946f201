import { Check, FolderPlus, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { PartNotLoaded } from '../changes/parts.tsx';
import { useOperation } from '../data/api.ts';
import { useFolderDialogs } from '../folders/index.tsx';
import { ImportButton } from '../history/index.tsx';
import { CheckAgain, Checks } from '../settings/checks.tsx';
import { Section } from '../settings/section.tsx';
import { newAgentOpen } from '../shell/navigation.ts';
import { Button } from '../ui/button.tsx';

function Step(props: { mark: ReactNode; title: string; detail: string; children: ReactNode }) {
  return (
    <li className="flex items-center gap-3 p-3">
      <span className="grid size-6 shrink-0 place-items-center rounded-full bg-hover font-medium text-xs">
        {props.mark}
      </span>
      <div className="min-w-0 flex-1">
        <div className="font-medium">{props.title}</div>
        <p className="break-words text-muted">{props.detail}</p>
      </div>
      {props.children}
    </li>
  );
}

/** The checks come last: they arrive late, and must not move the buttons. */
export default function Welcome() {
  const folders = useOperation('folder.list', {});
  const names = folders.data?.map(({ name }) => name) ?? [];
  const { add, dialog } = useFolderDialogs();
  const hasFolder = names.length > 0;
  return (
    <div className="h-full w-full overflow-y-auto">
      <div className="mx-auto flex max-w-2xl flex-col gap-8 @lg:px-8 px-4 @lg:py-12 py-6">
        <div className="flex flex-col gap-4">
          <div>
            <h2 className="font-semibold text-xl">Welcome to Crewdeck</h2>
            <p className="mt-1 text-muted">Run coding agents in your own folders, and answer them all in one place.</p>
          </div>
          <ol className="divide-y rounded-lg border">
            <Step
              mark={hasFolder ? <Check size={14} role="img" aria-label="Done" className="text-ok" /> : 1}
              title="Add a folder"
              detail={hasFolder ? `Added: ${names.join(', ')}` : 'The directory of a project.'}
            >
              <Button
                variant={hasFolder ? 'plain' : 'primary'}
                icon={FolderPlus}
                data-entry={!hasFolder || undefined}
                onClick={add}
              >
                Add folder
              </Button>
            </Step>
            <Step mark={2} title="Start your first agent" detail="It asks before it changes anything.">
              <Button
                variant={hasFolder ? 'primary' : 'plain'}
                icon={Plus}
                data-entry
                onClick={() => newAgentOpen.set(true)}
              >
                Start an agent
              </Button>
            </Step>
            <Step mark="or" title="Bring your history" detail="Go on from Claude Code or Codex.">
              <ImportButton />
            </Step>
          </ol>
          <PartNotLoaded what="Your folders" query={folders} />
          <p className="text-muted">
            To look around first, run <code className="select-all font-mono text-ink text-xs">crewdeck demo</code> (in a
            checkout, <code className="select-all whitespace-nowrap font-mono text-ink text-xs">npm start -- demo</code>
            ): scripted agents in a sample folder, with no key needed.
          </p>
        </div>
        <Section title="On this machine" about="One working provider is enough." action={<CheckAgain />}>
          <Checks />
        </Section>
      </div>
      {dialog}
    </div>
  );
}
