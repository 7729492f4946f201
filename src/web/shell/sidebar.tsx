import { Ellipsis, Plus, Search } from 'lucide-react';
import { useBoard } from '../data/live.ts';
import { useStore } from '../data/store.ts';
import logo from '../favicon.svg';
import { cx } from '../ui/classes.ts';
import { Menu, MenuItem } from '../ui/menu.tsx';
import { PauseAll } from '../usage/pause.tsx';
import { useIsPhone } from './appearance.ts';
import { activeView } from './history.ts';
import { newAgentOpen, openView, overlay } from './navigation.ts';
import { MODIFIER } from './shortcuts.ts';
import { ViewLink } from './view-link.tsx';
import { sidebarViews } from './views.tsx';

const itemClass =
  'group relative flex items-center gap-2 rounded-md font-medium max-sm:h-12 max-sm:flex-auto max-sm:flex-col max-sm:justify-center max-sm:gap-0.5 max-sm:text-[11px]/4 sm:h-7 sm:px-2 sm:hover:bg-hover';
const keysClass = 'ml-auto font-normal font-sans text-muted text-xs uppercase max-sm:hidden';

function Entry({ entry }: { entry: (typeof sidebarViews)[number] }) {
  const { view, title, icon: Icon, key } = entry;
  const active = useStore(activeView, ({ name }) => name === view.name);
  const waiting = useBoard((board) => entry.waiting?.(board));
  return (
    <ViewLink
      view={view}
      aria-current={active ? 'page' : undefined}
      className={cx(itemClass, active ? 'max-sm:text-accent sm:bg-hover' : 'text-muted')}
    >
      <Icon size={15} aria-hidden />
      {title}
      {waiting ? (
        <span className="ml-auto min-w-4.5 rounded-full bg-warn px-1 text-center font-semibold text-surface text-xs/4.5 max-sm:absolute max-sm:top-0.5 max-sm:left-1/2 max-sm:ml-2">
          {waiting}
          <span className="sr-only"> waiting</span>
        </span>
      ) : (
        <kbd aria-hidden className={cx(keysClass, 'invisible group-hover:visible group-focus-visible:visible')}>
          g {key}
        </kbd>
      )}
    </ViewLink>
  );
}

/** A phone's bar has room for this many views; the others are in a menu. */
const PHONE_VIEWS = 4;

function More() {
  const entries = sidebarViews.slice(PHONE_VIEWS);
  const active = useStore(activeView, ({ name }) => entries.some(({ view }) => view.name === name));
  const trigger = (
    <button type="button" className={cx(itemClass, active ? 'text-accent' : 'text-muted')}>
      <Ellipsis size={15} aria-hidden />
      More
    </button>
  );
  return (
    <Menu trigger={trigger}>
      <MenuItem icon={Search} onClick={() => overlay.set('palette')}>
        Search
      </MenuItem>
      {entries.map(({ view, title, icon }) => (
        <MenuItem key={title} icon={icon} onClick={() => openView(view)}>
          {title}
        </MenuItem>
      ))}
    </Menu>
  );
}

export function Sidebar() {
  const isPhone = useIsPhone();
  const demo = useBoard((board) => board.demo);
  return (
    <nav
      aria-label="Views"
      className="flex shrink-0 typing:hidden max-sm:flex-wrap max-sm:border-t max-sm:pb-[env(safe-area-inset-bottom)] sm:w-44 sm:overflow-y-auto sm:*:shrink-0 sm:flex-col sm:gap-0.5 sm:border-r sm:px-2 sm:pb-2"
    >
      <h1 className="flex h-9 items-center gap-2 px-1.5 font-semibold max-sm:sr-only">
        <img src={logo} alt="" className="size-4.5" />
        Crewdeck
      </h1>
      <button
        type="button"
        aria-keyshortcuts="n"
        onClick={() => newAgentOpen.set(true)}
        className={cx(
          itemClass,
          'max-sm:order-1 max-sm:text-muted sm:mt-1 sm:mb-2 sm:bg-surface sm:ring sm:ring-line-strong sm:ring-inset',
        )}
      >
        <Plus size={15} aria-hidden />
        New agent
        <kbd aria-hidden className={keysClass}>
          n
        </kbd>
      </button>
      {!isPhone && (
        <button type="button" onClick={() => overlay.set('palette')} className={cx(itemClass, 'text-muted')}>
          <Search size={15} aria-hidden />
          Search
          <kbd aria-hidden className={cx(keysClass, 'normal-case!')}>
            {MODIFIER} K
          </kbd>
        </button>
      )}
      {sidebarViews.slice(0, isPhone ? PHONE_VIEWS : undefined).map((entry) => (
        <Entry key={entry.path} entry={entry} />
      ))}
      {isPhone && <More />}
      <PauseAll />
      {demo && (
        <p className="bg-accent-soft px-2 text-xs max-sm:order-first max-sm:w-full max-sm:py-1 max-sm:text-center sm:mt-1 sm:rounded-md sm:py-2">
          <strong className="font-semibold text-accent sm:block">Demo</strong> Scripted agents in a throw-away folder.
        </p>
      )}
    </nav>
  );
}
