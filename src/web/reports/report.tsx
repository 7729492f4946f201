import { Download, Trash2 } from 'lucide-react';
import { cardName, type Report } from '../../contract/index.ts';
import { showDialog } from '../changes/dialog-host.tsx';
import { barClass } from '../changes/parts.tsx';
import { call, useFolder, useOperation } from '../data/api.ts';
import { isGone, Page } from '../projects/gone.tsx';
import { formatMoment } from '../sessions/age.ts';
import { openView } from '../shell/navigation.ts';
import { ViewLink } from '../shell/view-link.tsx';
import { Sections } from '../transcript/markdown.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { CopyButton } from '../ui/copy-button.tsx';
import { saveFile } from '../ui/download.ts';
import { FormDialog } from '../ui/form.tsx';

const linkClass = 'truncate text-accent leading-6 hover:underline';

const fileName = (title: string) =>
  `${
    title
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu)
      ?.join('-')
      .slice(0, 80) ?? 'report'
  }.md`;

function confirmDelete({ id, title }: Report): void {
  const remove = () => call('report.remove', { id }).then(() => openView({ name: 'reports' }));
  showDialog((close) => (
    <FormDialog danger title="Delete this report?" action="Delete" onSubmit={remove} onClose={close}>
      <p className="wrap-anywhere">
        <strong className="font-medium">{title}</strong> is deleted for good.
      </p>
    </FormDialog>
  ));
}

/** A report outlives its card and its session, so each is a link only while it exists. */
function Origin({ report: { card: origin, sessionId, author, folderId, folderName, createdAt } }: { report: Report }) {
  const card = useOperation('card.get', { id: origin?.id ?? '' }, { enabled: !!origin });
  const session = useOperation('session.get', { id: sessionId });
  return (
    <div className="flex flex-wrap items-center gap-x-3 text-muted text-xs/6">
      <span className="truncate">{useFolder(folderId)?.name ?? folderName}</span>
      <span>{formatMoment(createdAt)}</span>
      {card.isSuccess && (
        <ViewLink view={{ name: 'card', id: card.data.id }} className={linkClass}>
          Card {cardName(card.data)}
        </ViewLink>
      )}
      {isGone(card.error) && <span className="truncate">From the deleted card {origin?.title}</span>}
      {session.isSuccess && (
        <ViewLink view={{ name: 'chat', id: sessionId }} className={linkClass}>
          {origin ? 'View Session' : `By ${session.data.title}`}
        </ViewLink>
      )}
      {isGone(session.error) && <span className="truncate">By the deleted session {author}</span>}
    </div>
  );
}

function Shown({ report }: { report: Report }) {
  return (
    // In a narrow panel the head scrolls away with the text.
    <div className="flex min-h-0 flex-1 flex-col overflow-y-auto">
      <div className={barClass}>
        <div className="min-w-0 flex-1 basis-72">
          <h2 className="wrap-anywhere font-semibold">{report.title}</h2>
          <Origin report={report} />
        </div>
        <Button icon={Download} onClick={() => saveFile(fileName(report.title), `${report.markdown}\n`)}>
          Download
        </Button>
        <CopyButton label="Copy as Markdown" text={report.markdown} />
        <IconButton icon={Trash2} label="Delete report" onClick={() => confirmDelete(report)} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <article data-entry aria-label={report.title} tabIndex={0} className="@xl:min-h-0 flex-1 @xl:overflow-y-auto">
        <div className="mx-auto max-w-3xl @lg:p-8 p-4 text-base">
          <Sections text={report.markdown} />
        </div>
      </article>
    </div>
  );
}

export default function ReportView({ id }: { id: string }) {
  return (
    <Page what="report" list={{ name: 'reports' }} query={useOperation('report.get', { id })}>
      {(report) => <Shown report={report} />}
    </Page>
  );
}
