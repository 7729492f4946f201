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
    ['Undo', `${MODIFIER}+Z`],
    ['Submit a dialog', `${MODIFIER}+Enter`],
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
    ['Scroll the chat', 'PgUp PgDn'],
    ['Session menu', 'Alt+M'],
    ['File, chat or command', '@ # /'],
  ],
  Board: [
    ['Go to a card', '↑ ↓ Home End'],
    ['Reorder', 'Alt+↑ Alt+↓'],
    ['Expand', 'Enter'],
    ['Open the chat', 'O'],
    ['Stow', 'Delete'],
  ],
  Sessions: [
    ['Go to a row', '↑ ↓ Home End'],
    ['Filter', 'F'],
  ],
  Graph: [
    ['Go to an agent', '← ↑ ↓ →'],
    ['Zoom, or show all', '+ - or 0'],
  ],
  Kanban: [
    ['Go to a card', '← ↑ ↓ →'],
    ['Change column', 'Shift+← Shift+→'],
    ['Change priority', 'Shift+↑ Shift+↓'],
    ['Open the card', 'Enter'],
    ['Add a card', 'A'],
    ['Delete the card', 'Delete'],
    ['Filter', 'F'],
  ],
  Diff: [
    ['Next or previous hunk', 'J or K'],
    ['Next or previous file', 'Shift+J Shift+K'],
    ['Comment on the line', 'Enter'],
    ['Send the comments', 'S'],
    ['Mark the file as viewed', 'V'],
    ['Revert the hunk', 'R'],
    ['Commit', 'C'],
  ],
  Terminal: [
    ['Leave the terminal', 'Shift+Esc'],
    ['Find', MODIFIER === '⌘' ? '⌘+F' : 'Ctrl+Shift+F'],
    ['Copy', MODIFIER === '⌘' ? '⌘+C' : 'Ctrl+Shift+C'],
    ['Paste', MODIFIER === '⌘' ? '⌘+V' : 'Ctrl+Shift+V'],
  ],
  Database: [['Run the SQL', `${MODIFIER}+Enter`]],
};

export default function KeySheet() {
  return (
    <Dialog title="Keyboard shortcuts" wide="code" onClose={() => overlay.set(undefined)}>
      <div className="gap-8 columns-[15rem]">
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
