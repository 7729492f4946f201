import { CopyButton } from './copy-button.tsx';

/** A command for the user to run in a terminal. */
export function Command({ text }: { text: string }) {
  return (
    <div className="flex items-center gap-2 rounded-md border bg-sunken py-0.5 pr-0.5 pl-2.5 text-ink">
      <code className="min-w-0 flex-1 select-all break-words font-mono text-xs">{text}</code>
      <CopyButton label="Copy command" text={text} />
    </div>
  );
}
