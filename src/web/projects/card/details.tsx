import { ArchiveRestore, GitCommitHorizontal, Pencil } from 'lucide-react';
import { useState } from 'react';
import { type CardDetail, formatSpend, formatTokens, type Project } from '../../../contract/index.ts';
import { isComposing } from '../../composer/keys.ts';
import { call, queryClient } from '../../data/api.ts';
import Markdown from '../../transcript/markdown.tsx';
import { Button } from '../../ui/button.tsx';
import { cx, fieldClass } from '../../ui/classes.ts';
import { CopyButton } from '../../ui/copy-button.tsx';
import { useSubmit } from '../../ui/form.tsx';
import { useDraft } from '../draft.ts';
import { DraftForm, proseClass } from '../fields.tsx';
import type { Cards } from '../live.ts';
import { CardStatus, Requests } from '../status.tsx';
import { unshelve } from './changes.tsx';
import { DependsOn } from './dependencies.tsx';
import { History } from './history.tsx';
import { existing, fieldsOf, Properties } from './properties.tsx';

const takeFocus = (field: HTMLElement | null) => field?.focus();

function Description(props: {
  text: string;
  writing: boolean;
  onWrite(on: boolean): void;
  onChange(text: string): void;
}) {
  const { text, writing, onWrite } = props;
  return (
    <section aria-label="Description" className="flex flex-col gap-1">
      <div className="flex items-center justify-between">
        <h3 className="font-medium text-xs">Description</h3>
        <Button variant="quiet" icon={writing ? undefined : Pencil} onClick={() => onWrite(!writing)}>
          {writing ? 'Preview' : 'Edit'}
        </Button>
      </div>
      {writing ? (
        <textarea
          ref={takeFocus}
          aria-label="Description in Markdown"
          value={text}
          onChange={({ target }) => props.onChange(target.value)}
          className={cx(fieldClass, proseClass)}
        />
      ) : text.trim() ? (
        <Markdown text={text} />
      ) : (
        <p className="text-muted">None. A worker knows only the title and the project’s shared context.</p>
      )}
    </section>
  );
}

function Outcome({ card: { commit, spend } }: { card: CardDetail }) {
  return (
    <dl className="grid grid-cols-[auto_1fr] items-center gap-x-4 border-t pt-3">
      <dt className="font-medium text-xs/7">Cost</dt>
      <dd>
        {formatSpend(spend)} <span className="text-muted">· {formatTokens(spend.tokens)} tokens</span>
      </dd>
      {commit && (
        <>
          <dt className="font-medium text-xs/7">Commit</dt>
          <dd className="flex items-center gap-1.5 font-mono text-xs">
            <GitCommitHorizontal size={14} aria-hidden className="text-ok" />
            {commit.slice(0, 7)}
            <CopyButton label="Copy the commit’s id" text={commit} />
          </dd>
        </>
      )}
    </dl>
  );
}

export function Details({ card, project, cards }: { card: CardDetail; project: Project; cards: Cards }) {
  const { id } = card;
  const { value, edits, dirty, change, settle } = useDraft(id, fieldsOf(card));
  const [writing, setWriting] = useState(false);
  const dependsOn = existing(value.dependsOn, cards);
  function finish() {
    settle();
    forget();
    setWriting(false);
  }
  const { onSubmit, problem, forget } = useSubmit(async () => {
    await call('card.update', { ...edits, id, dependsOn: edits.dependsOn && dependsOn });
    await queryClient.refetchQueries({ queryKey: ['card.get', { id }] });
    finish();
  });
  return (
    <DraftForm dirty={dirty} problem={problem} onSubmit={onSubmit} onDiscard={finish}>
      <div className="mx-auto grid max-w-6xl @3xl:grid-cols-[minmax(0,1fr)_19rem] grid-cols-1 items-start gap-x-10 gap-y-5 @lg:p-6 p-4">
        <div className="flex flex-col gap-5">
          <div className="flex flex-col gap-2">
            <textarea
              required
              rows={1}
              aria-label="Title"
              maxLength={200}
              value={value.title}
              onChange={({ target }) => change({ title: target.value.replaceAll('\n', ' ') })}
              onKeyDown={(event) =>
                event.key === 'Enter' && !isComposing(event) && (dirty ? onSubmit(event) : event.preventDefault())
              }
              className="field-sizing-content -mx-1.5 resize-none rounded-md px-1.5 py-0.5 font-semibold text-lg hover:bg-hover focus:bg-surface"
            />
            <CardStatus full card={card} project={project} cards={cards} />
            {card.shelved && card.phase === 'idle' && (
              <Button icon={ArchiveRestore} className="w-fit" onClick={() => unshelve(card)}>
                Put changes back
              </Button>
            )}
            {card.workerId && (
              <Requests workerId={card.workerId} className="rounded-lg border border-warn/40 px-3 py-2" />
            )}
          </div>
          <Description
            text={value.description}
            writing={writing}
            onWrite={setWriting}
            onChange={(description) => change({ description })}
          />
          <History card={card} />
        </div>
        <div className="flex flex-col gap-3">
          <div className="grid @3xl:grid-cols-1 grid-cols-2 gap-3">
            <Properties project={project} value={value} onChange={change} />
          </div>
          <DependsOn cards={cards} ownId={id} value={dependsOn} onChange={(ids) => change({ dependsOn: ids })} />
          {card.runs.length > 0 && <Outcome card={card} />}
        </div>
      </div>
    </DraftForm>
  );
}
