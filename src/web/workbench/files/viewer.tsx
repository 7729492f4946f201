import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ArrowLeft, TextSearch } from 'lucide-react';
import { Suspense, useState } from 'react';
import type { FileMark } from '../../../contract/index.ts';
import { showBlame } from '../../changes/blame.tsx';
import { NotLoaded, PathHeading } from '../../changes/parts.tsx';
import { call, useOperation } from '../../data/api.ts';
import { ViewLink } from '../../shell/view-link.tsx';
import { languageOf } from '../../transcript/code/languages.ts';
import { formatBytes } from '../../transcript/format.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { CopyButton } from '../../ui/copy-button.tsx';
import { headClass } from '../panel-parts.tsx';
import { Content } from './content.tsx';
import { Mark } from './marks.tsx';

export function Viewer({
  folder,
  path,
  mark,
  onBack,
}: {
  folder: string;
  path: string;
  mark?: FileMark;
  onBack(): void;
}) {
  const current = useOperation('file.version', { folder, path }, { staleTime: 0 });
  // Not under the name `file.read`, or it would be fetched again whenever any file changes.
  const content = useQuery({
    queryKey: ['contents', folder, path, current.data?.version],
    queryFn: () => call('file.read', { folder, path }),
    enabled: !!current.data,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const [source, setSource] = useState(false);
  const failed = [current, content].find(({ error }) => error);
  const shown = failed ? undefined : content.data;
  const isMarkdown = shown?.kind === 'text' && languageOf(path) === 'markdown';
  return (
    <>
      <div className={headClass}>
        <IconButton
          data-back
          icon={ArrowLeft}
          label="Back to the files"
          className="-ml-1 @2xl:hidden"
          onClick={onBack}
        />
        <PathHeading path={path} />
        <span className="@max-xl:hidden shrink-0 text-muted text-xs">{shown && formatBytes(shown.size)}</span>
        {mark && (
          <ViewLink view={{ name: 'changeSet', id: mark.changeSetId }} className="min-w-0 hover:underline">
            <Mark mark={mark} />
          </ViewLink>
        )}
        <div className="ml-auto flex shrink-0 items-center">
          {isMarkdown && (
            <Button variant="quiet" aria-pressed={source} onClick={() => setSource(!source)}>
              Source
            </Button>
          )}
          {shown?.kind === 'text' && (
            <>
              <IconButton icon={TextSearch} label="Who wrote each line" onClick={() => showBlame(folder, path)} />
              {!shown.truncated && <CopyButton label="Copy the file" text={shown.text} />}
            </>
          )}
        </div>
      </div>
      {failed?.error && (
        <NotLoaded
          what="The file"
          error={new Error(failed.error.message.replace(/^path: /, ''))}
          retry={failed.refetch}
        />
      )}
      <Suspense>{shown && <Content path={path} content={shown} rendered={isMarkdown && !source} />}</Suspense>
    </>
  );
}
