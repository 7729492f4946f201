import { overlay } from '../shell/navigation.ts';
import { MODIFIER } from '../shell/shortcuts.ts';
import { sidebarViews } from '../shell/views.tsx';
import { Dialog } from '../ui/dialog.tsx';

/** Spaces set keys apart, and `or` and `then` join them. */
const SECTIONS: Record<string, [does: string, keys: string][]> = {
  Anywhere: [
    ['Search and commands', `${MODIFIER}+K or /`],
    ['New agent', 'N'],
    ['The inbox', 'Alt+I'],
    ['This sheet', '?'],
  ],
  'Go to': sidebarViews.map(({ title, key }) => [title, `G then ${key.toUpperCase()}`]),
  Inbox: [
    ['Next or previous request', 'J or K'],
    ['Allow', 'A'],
    ['Always allow', 'S'],
    ['Deny', 'D then Enter'],
    ['Show the whole text', 'E'],
  ],
  Composer: [
    ['Send or queue', 'Enter'],
    ['New line', 'Shift+Enter'],
    ['Steer the running turn', `${MODIFIER}+Enter`],
    ['Stop', 'Esc'],
    ['Recall a message', '↑'],
    ['File, chat or command', '@ # /'],
  ],
  'Board and kanban': [
    ['Move between cards', '↑ ↓ Home End'],
    ['Reorder an agent card', 'Alt+↑ Alt+↓'],
    ['Move a card to a column', 'Shift+← Shift+→'],
    ['Open', 'Enter'],
  ],
  Diff: [
    ['Move between lines', '↑ ↓'],
    ['Comment', 'Enter'],
  ],
};

export default function KeySheet() {
  return (
    <Dialog title="Keyboard shortcuts" wide onClose={() => overlay.set(undefined)}>
      <div className="gap-10 sm:columns-2">
        {Object.entries(SECTIONS).map(([title, rows]) => (
          <section key={title} className="mb-4 break-inside-avoid">
            <h3 className="mb-1 border-b pb-1 font-medium text-muted text-xs">{title}</h3>
            <dl>
              {rows.map(([does, keys]) => (
                <div key={does} className="flex h-7 items-center justify-between gap-3">
                  <dt className="truncate">{does}</dt>
                  <dd className="flex shrink-0 items-center gap-1 text-muted text-xs">
                    {keys.split(' ').map((key) =>
                      key === 'or' || key === 'then' ? (
                        key
                      ) : (
                        <kbd
                          key={key}
                          className="min-w-5 rounded border bg-sunken px-1 text-center font-sans text-ink leading-4.5"
                        >
                          {key}
                        </kbd>
                      ),
                    )}
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
