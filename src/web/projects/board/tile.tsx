import { Ellipsis, GitCommitHorizontal } from 'lucide-react';
import { memo } from 'react';
import { type Card, cardName, formatSpend, type Project } from '../../../contract/index.ts';
import { ViewLink } from '../../shell/view-link.tsx';
import { IconButton } from '../../ui/button.tsx';
import { cx } from '../../ui/classes.ts';
import { Menu } from '../../ui/menu.tsx';
import { CardMenuItems } from '../actions.tsx';
import type { Cards } from '../live.ts';
import { PriorityMark } from '../marks.tsx';
import { CardStatus, Requests } from '../status.tsx';

export const CARD_DRAG = 'application/x-crewdeck-card';

interface Props {
  card: Card;
  project: Project;
  cards: Cards;
  /** Tab stops at one card of each column; the arrows reach the others. */
  isStop: boolean;
  onMove(card: Card): void;
  onDelete(card: Card): void;
}

export const Tile = memo(function Tile({ card, project, cards, isStop, onMove, onDelete }: Props) {
  const { id, number, workerId, spend, commit } = card;
  const tabIndex = isStop ? 0 : -1;
  return (
    <article
      aria-label={cardName(card)}
      className="rounded-lg border bg-surface outline-accent -outline-offset-1 hover:border-line-strong has-[[data-card]:focus-visible]:outline-2"
    >
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the keyboard and the menu move it too */}
      <div
        draggable
        onDragStart={({ dataTransfer }) => {
          dataTransfer.setData(CARD_DRAG, id);
          dataTransfer.effectAllowed = 'move';
        }}
        className="group relative flex flex-col gap-1 px-2.5 pt-1 pb-2 text-xs"
      >
        <ViewLink
          view={{ name: 'card', id }}
          data-card={id}
          data-entry={isStop || undefined}
          tabIndex={tabIndex}
          draggable={false}
          aria-keyshortcuts="Shift+ArrowLeft Shift+ArrowRight Shift+ArrowUp Shift+ArrowDown Delete"
          className={cx(
            'wrap-anywhere -mt-1 line-clamp-3 font-medium text-sm outline-none after:absolute after:inset-0',
            card.column === 'wont_do' && 'text-muted',
          )}
        >
          {card.title}
        </ViewLink>
        <div className="order-first flex h-7 items-center gap-2 text-muted">
          #{number}
          <PriorityMark priority={card.priority} />
          <span className="ml-auto truncate">{(spend.tokens > 0 || !!spend.costUsd) && formatSpend(spend)}</span>
          <Menu
            trigger={
              <IconButton
                icon={Ellipsis}
                label={`Actions for #${number}`}
                tabIndex={tabIndex}
                className="relative -mr-1.5 -ml-1"
              />
            }
          >
            <CardMenuItems card={card} onMove={() => onMove(card)} onDelete={() => onDelete(card)} />
          </Menu>
        </div>
        <CardStatus card={card} project={project} cards={cards} />
        {commit && (
          <p className="flex items-center gap-1.5 font-mono text-muted">
            <GitCommitHorizontal size={12} role="img" aria-label="Commit" />
            {commit.slice(0, 7)}
          </p>
        )}
      </div>
      {workerId && (
        <Requests workerId={workerId} className="border-warn/40 border-t px-2.5 py-2 [&_.justify-end]:flex-wrap" />
      )}
    </article>
  );
});
