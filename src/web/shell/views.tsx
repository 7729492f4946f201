import {
  AppWindow,
  Braces,
  ChartColumn,
  Database,
  FileDiff,
  FileText,
  FolderTree,
  LayoutList,
  ListOrdered,
  type LucideIcon,
  MessageSquare,
  MessagesSquare,
  NotebookPen,
  Repeat,
  Server,
  Settings,
  SquareKanban,
  SquareTerminal,
  StickyNote,
  Target,
  Wrench,
  Zap,
} from 'lucide-react';
import type { ComponentType } from 'react';
import type { Board } from '../../contract/index.ts';
import BoardView from '../board/index.tsx';
import { onDemand } from '../ui/on-demand.tsx';

export interface ViewKind {
  /** Also the id of its panel. A last segment `:id` is handed to `Content`. */
  path: string;
  title: string;
  icon: LucideIcon;
  Content: ComponentType<{ id: string }> & { preload?(): unknown };
  /** Lists the view in the sidebar. It opens with `g`, then `key`; `waiting` counts what needs the user there. */
  sidebar?: { key: string; waiting?: (board: Board) => number };
}

const table = {
  board: {
    path: '/',
    title: 'Board',
    icon: LayoutList,
    Content: BoardView,
    sidebar: { key: 'b', waiting: (board: Board) => board.approvals.length },
  },
  sessions: {
    path: '/sessions',
    title: 'Sessions',
    icon: MessagesSquare,
    Content: onDemand(() => import('../sessions/index.tsx')),
    sidebar: { key: 's' },
  },
  chat: {
    path: '/sessions/:id',
    title: 'Session',
    icon: MessageSquare,
    Content: onDemand(() => import('../chat/index.tsx')),
  },
  task: {
    path: '/tasks/:id',
    title: 'Task',
    icon: SquareTerminal,
    Content: onDemand(() => import('../team/task-view.tsx')),
  },
  notes: {
    path: '/notes',
    title: 'Notes',
    icon: NotebookPen,
    Content: onDemand(() => import('../team/notes/index.tsx')),
  },
  projects: {
    path: '/projects',
    title: 'Projects',
    icon: SquareKanban,
    Content: onDemand(() => import('../projects/index.tsx')),
    sidebar: { key: 'p' },
  },
  project: {
    path: '/projects/:id',
    title: 'Project',
    icon: SquareKanban,
    Content: onDemand(() => import('../projects/board/index.tsx')),
  },
  card: {
    path: '/cards/:id',
    title: 'Card',
    icon: StickyNote,
    Content: onDemand(() => import('../projects/card/index.tsx')),
  },
  workflows: {
    path: '/workflows',
    title: 'Workflows',
    icon: ListOrdered,
    Content: onDemand(() => import('../projects/workflows/index.tsx')),
  },
  machines: {
    path: '/machines',
    title: 'Machines',
    icon: Server,
    Content: onDemand(() => import('../machines/index.tsx')),
  },
  changes: {
    path: '/changes',
    title: 'Changes',
    icon: FileDiff,
    Content: onDemand(() => import('../changes/index.tsx')),
    sidebar: { key: 'c' },
  },
  changeSet: {
    path: '/changes/:id',
    title: 'ChangeSet',
    icon: FileDiff,
    Content: onDemand(() => import('../changes/turn-view.tsx')),
  },
  sessionChanges: {
    path: '/changes/session/:id',
    title: 'Session changes',
    icon: FileDiff,
    Content: onDemand(() => import('../changes/session-view.tsx')),
  },
  folderChanges: {
    path: '/changes/folder/:id',
    title: 'Folder changes',
    icon: FileDiff,
    Content: onDemand(() => import('../changes/folder-view.tsx')),
  },
  automate: {
    path: '/automate',
    title: 'Automate',
    icon: Zap,
    Content: onDemand(() => import('../automation/index.tsx')),
    sidebar: { key: 'a' },
  },
  orchestrator: {
    path: '/orchestrators/:id',
    title: 'Orchestrator',
    icon: Target,
    Content: onDemand(() => import('../automation/orchestrator.tsx')),
  },
  repeat: {
    path: '/repeats/:id',
    title: 'Repeating task',
    icon: Repeat,
    Content: onDemand(() => import('../automation/repeat.tsx')),
  },
  reports: {
    path: '/reports',
    title: 'Reports',
    icon: FileText,
    Content: onDemand(() => import('../reports/index.tsx')),
    sidebar: { key: 'r' },
  },
  report: {
    path: '/reports/:id',
    title: 'Report',
    icon: FileText,
    Content: onDemand(() => import('../reports/report.tsx')),
  },
  workbench: {
    path: '/workbench',
    title: 'Workbench',
    icon: Wrench,
    Content: onDemand(() => import('../workbench/index.tsx')),
    sidebar: { key: 'w' },
  },
  terminal: {
    path: '/terminals/:id',
    title: 'Terminal',
    icon: SquareTerminal,
    Content: onDemand(() => import('../workbench/terminal/index.tsx')),
  },
  files: {
    path: '/files/:id',
    title: 'Files',
    icon: FolderTree,
    Content: onDemand(() => import('../workbench/files/index.tsx')),
  },
  preview: {
    path: '/previews/:id',
    title: 'Preview',
    icon: AppWindow,
    Content: onDemand(() => import('../workbench/preview/index.tsx')),
  },
  database: {
    path: '/databases/:id',
    title: 'Database',
    icon: Database,
    Content: onDemand(() => import('../workbench/database/index.tsx')),
  },
  usage: {
    path: '/usage',
    title: 'Usage',
    icon: ChartColumn,
    Content: onDemand(() => import('../usage/index.tsx')),
    sidebar: { key: 'u' },
  },
  reference: {
    path: '/reference',
    title: 'API reference',
    icon: Braces,
    Content: onDemand(() => import('../access/reference.tsx')),
  },
  settings: {
    path: '/settings',
    title: 'Settings',
    icon: Settings,
    Content: onDemand(() => import('../settings/index.tsx')),
    sidebar: { key: ',' },
  },
} as const;

type Name = keyof typeof table;
export type View = {
  [N in Name]: (typeof table)[N]['path'] extends `${string}:id` ? { name: N; id: string } : { name: N; id?: never };
}[Name];

export const views: Record<Name, ViewKind> = table;
export const home: View = { name: 'board' };

export const sidebarViews = Object.entries(views).flatMap(([name, { sidebar, ...kind }]) =>
  sidebar ? [{ ...kind, ...sidebar, view: { name } as View }] : [],
);

export const pathOf = ({ name, id = '' }: View): string => views[name].path.replace(':id', () => id);

export function viewAt(path: string): View | undefined {
  for (const [name, kind] of Object.entries(views)) {
    const match = new RegExp(`^${kind.path.replace(':id', '([\\w-]{1,200})')}/?$`).exec(path);
    if (match) return { name, id: match[1] } as View;
  }
  return undefined;
}
