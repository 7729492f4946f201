import { ChevronDown } from 'lucide-react';
import { type KeyboardEvent, type MouseEvent, memo, useState } from 'react';
import { type Approval, describeGrant, describeRequest, type Grant, oneLine } from '../../contract/index.ts';
import { isComposing } from '../composer/keys.ts';
import { useFolder } from '../data/api.ts';
import { useBoard } from '../data/live.ts';
import { Button } from '../ui/button.tsx';
import { cx, fieldClass } from '../ui/classes.ts';
import { Menu, MenuItem, MenuSeparator } from '../ui/menu.tsx';
import { Ticks } from '../ui/ticks.tsx';
import { type Answering, useAnswering } from './answering.ts';
import { isTextField } from './keys.tsx';
import { ConfirmPreview, PlanPreview, ToolPreview } from './preview.tsx';
import { answerOf, NO_REPLY, QuestionField, type Reply } from './questions.tsx';
import { revealLine } from './reveal.ts';

const wording = {
  tool: { yes: 'Allow', no: 'Deny', reason: 'Why not, or what to do instead (optional)' },
  question: { yes: 'Answer', no: 'Decline', reason: 'Why not (optional)' },
  plan: { yes: 'Accept plan', no: 'Deny', reason: 'What should change (optional)' },
  steps: { yes: 'Go on', no: 'Deny', reason: 'Why not (optional)' },
};

const waiting = 'aria-disabled:opacity-60';
const focusOnMount = (element: HTMLElement | null) => element?.focus();

/** The second half of a double click was meant for whatever was here before. */
const onSingleClick = (run: () => void) => (event: MouseEvent) => event.detail < 2 && run();

function AlwaysAllow({
  grants,
  folderName,
  answering,
}: {
  grants: Grant[];
  folderName?: string;
  answering: Answering;
}) {
  const { ready, allow } = answering;
  const rule = revealLine(grants.map(describeGrant).join(' and '));
  return (
    <Menu
      trigger={
        <Button aria-keyshortcuts="S" title={`Always allow ${rule}`}>
          Always allow
          <ChevronDown size={12} aria-hidden className="-mr-0.5 text-muted" />
        </Button>
      }
    >
      <p className="wrap-anywhere px-2 py-1">
        <span className="block text-muted text-xs">Saves a rule that allows</span>
        {grants.some((grant) => 'prefix' in grant && grant.prefix?.includes('`')) ? rule : <Ticks text={rule} />}
      </p>
      <MenuSeparator />
      <MenuItem disabled={!ready} onClick={() => allow({ always: 'session' })}>
        For this session
      </MenuItem>
      <MenuItem disabled={!ready} onClick={() => allow({ always: 'folder' })}>
        For every session in {folderName ?? 'this folder'}
      </MenuItem>
    </Menu>
  );
}

interface Props {
  approval: Approval;
  /** Its index in a list in which it can be pushed along. */
  place?: number;
  onAnswer?(id: string): void;
}

/** One request and the ways to answer it. A key presses the button that names it in `aria-keyshortcuts`. */
export const ApprovalCard = memo(function ApprovalCard({ approval, place = 0, onAnswer }: Props) {
  const { id, sessionId, request } = approval;
  const folder = useFolder(useBoard(({ sessions }) => sessions.find((one) => one.id === sessionId)?.folderId ?? ''));
  const answering = useAnswering(id, place, onAnswer);
  const [replies, setReplies] = useState<Record<number, Reply>>({});
  const [denying, setDenying] = useState(false);
  const [reason, setReason] = useState('');
  const words = request.type === 'confirm' ? { ...wording.steps, ...request } : wording[request.type];

  const answers =
    request.type === 'question' ? request.questions.map((_, index) => answerOf(replies[index] ?? NO_REPLY)) : undefined;
  const complete = !answers?.some((answer) => answer.length === 0);
  const allow = () => complete && answering.allow({ answers });
  const deny = () => answering.deny(reason);

  function onKeyDown(event: KeyboardEvent<HTMLElement>) {
    const { key, target, currentTarget } = event;
    const inCard = target instanceof Node && currentTarget.contains(target);
    if (!inCard || isComposing(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === 'Escape' && (denying || isTextField(target))) {
      event.preventDefault();
      setDenying(false);
      currentTarget.focus();
    } else if (key === 'Enter' && target instanceof HTMLInputElement) {
      event.preventDefault();
      (target.name === 'reason' ? deny : allow)();
    } else if (/^[a-z]$/i.test(key) && !isTextField(target)) {
      const button = currentTarget.querySelector<HTMLElement>(`[aria-keyshortcuts="${key.toUpperCase()}"]`);
      if (button) event.preventDefault();
      button?.click();
    }
  }

  function ignoreHeldKey(event: KeyboardEvent) {
    const { key, target } = event;
    const typing = isTextField(target) && (target as HTMLInputElement).value !== '';
    if (!event.repeat || !(key === 'Enter' || (!typing && /^[ asde]$/i.test(key)))) return;
    event.preventDefault();
    event.stopPropagation();
  }

  return (
    <article
      tabIndex={-1}
      data-approval={id}
      aria-label={revealLine(oneLine(describeRequest(request), 120))}
      onKeyDownCapture={ignoreHeldKey}
      onKeyDown={onKeyDown}
      className="@container min-w-0 scroll-my-2 rounded-xs outline-accent outline-offset-4 focus:outline-2"
    >
      <div className="grid @xl:grid-cols-[minmax(0,1fr)_auto] grid-cols-1 items-start gap-x-4 gap-y-1">
        <div className="flex min-w-0 flex-col gap-0.5">
          {request.type === 'tool' && <ToolPreview request={request} folder={folder} />}
          {request.type === 'plan' && <PlanPreview plan={request.plan} />}
          {request.type === 'steps' && <p className="py-1 font-medium">{describeRequest(request)}</p>}
          {request.type === 'confirm' && <ConfirmPreview request={request} />}
          {request.type === 'question' &&
            request.questions.map((question, index) => (
              <QuestionField
                key={question.text}
                question={question}
                reply={replies[index] ?? NO_REPLY}
                onChange={(reply) => setReplies({ ...replies, [index]: reply })}
              />
            ))}
        </div>
        <div className="@xl:sticky top-0 flex @xl:min-w-64 justify-end gap-1.5">
          <Button aria-keyshortcuts="D" aria-expanded={denying} onClick={onSingleClick(() => setDenying(!denying))}>
            {words.no}
          </Button>
          {request.type === 'tool' && request.grants.length > 0 && (
            <AlwaysAllow grants={request.grants} folderName={folder?.name} answering={answering} />
          )}
          <Button
            variant="primary"
            aria-keyshortcuts="A"
            aria-disabled={!answering.ready || !complete}
            className={waiting}
            onClick={onSingleClick(allow)}
          >
            {words.yes}
          </Button>
        </div>
      </div>
      {denying && (
        <div className="mt-1.5 flex gap-1.5">
          <input
            ref={focusOnMount}
            name="reason"
            aria-label="Reason for the agent"
            autoComplete="off"
            placeholder={words.reason}
            value={reason}
            onChange={({ target }) => setReason(target.value)}
            className={cx(fieldClass, 'min-w-0 flex-1 scroll-my-2')}
          />
          <Button variant="danger" aria-disabled={!answering.ready} className={waiting} onClick={onSingleClick(deny)}>
            {request.type === 'confirm' ? `Confirm: ${request.no}` : 'Send denial'}
          </Button>
        </div>
      )}
      {answering.error && (
        <p role="alert" className="mt-1 text-danger">
          Your answer was not delivered. {answering.error}
        </p>
      )}
    </article>
  );
});
