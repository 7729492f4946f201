import { memo } from 'react';
import { formatSpend, type Session } from '../../contract/index.ts';
import { ViewLink } from '../shell/view-link.tsx';
import { cx } from '../ui/classes.ts';
import { StateDot } from '../ui/state-dot.tsx';
import { type Asking, SessionMenu } from './actions.tsx';
import { formatAge } from './age.ts';

export const agentOf = ({ providerId, model, reportedModel }: Session) =>
  [providerId, model ?? reportedModel].filter(Boolean).join('/');

interface Props {
  session: Session;
  folder: string | undefined;
  now: number;
  isEntry: boolean;
  onAsk(asking: Asking): void;
}

/** One line of columns in a wide panel, two lines in a narrow one. */
export const SessionRow = memo(({ session, folder, now, isEntry, onAsk }: Props) => {
  const { id, title, state, unseen, onBoard, archived, activityAt } = session;
  const [agent, spend] = [agentOf(session), formatSpend(session)];
  return (
    <div className="flex items-center border-b pr-2 hover:bg-sunken">
      <ViewLink
        view={{ name: 'chat', id }}
        data-stop
        data-entry={isEntry || undefined}
        tabIndex={isEntry ? 0 : -1}
        className="flex min-w-0 flex-1 @3xl:flex-row flex-col @3xl:items-center gap-x-4 py-2 pr-2 pl-4"
      >
        <span className="flex min-w-0 flex-1 items-center gap-2">
          <StateDot state={state} />
          <span className={cx('truncate', unseen ? 'font-semibold' : 'font-medium')}>{title}</span>
          {unseen && (
            <span role="img" aria-label="Unseen" title="Unseen" className="size-1.5 shrink-0 rounded-full bg-accent" />
          )}
          {!onBoard && !archived && <span className="rounded-sm border px-1 text-muted text-xs">Stowed</span>}
        </span>
        <span className="flex @3xl:gap-4 gap-2.5 @3xl:pl-0 pl-5.5 text-muted text-xs *:truncate">
          <span title={folder} className="@3xl:w-24 @5xl:w-44 @max-3xl:max-w-24 shrink-0">
            {folder}
          </span>
          <span title={agent} className="@3xl:w-44">
            {agent}
          </span>
          <span title={spend} className="ml-auto @5xl:w-44 @3xl:w-20 max-w-44 text-right">
            {spend}
          </span>
          <time title={new Date(activityAt).toLocaleString()} className="@3xl:w-16 shrink-0 text-right">
            {formatAge(activityAt, now)}
          </time>
        </span>
      </ViewLink>
      <SessionMenu session={session} tabIndex={isEntry ? 0 : -1} onAsk={onAsk} />
    </div>
  );
});
