import { Footprints, ListChecks, MessageCircleQuestion } from 'lucide-react';
import type { Item } from '../../contract/index.ts';
import { Disclosure, type Toggle } from './disclosure.tsx';
import Markdown from './markdown.tsx';

/** A question, plan or step budget, with what the user made of it. */
export function DecisionView({ item, ...toggle }: Toggle & { item: Extract<Item, { type: 'decision' }> }) {
  const { request, outcome } = item;
  const reason = outcome.type === 'denied' && outcome.reason ? `: ${outcome.reason}` : '';
  const verdict = (allowed: string, denied: string) =>
    ({ allowed, denied: denied + reason, withdrawn: 'Not answered' })[outcome.type];
  if (request.type === 'plan') {
    return (
      <div>
        <Disclosure icon={ListChecks} {...toggle}>
          <span className="font-medium text-ink">Plan</span>
          <span className="truncate">{verdict('Accepted', 'Rejected')}</span>
        </Disclosure>
        {toggle.open && (
          <div className="mt-0.5 mb-1.5 rounded-lg border px-3 py-2 @md:ml-5.5">
            <Markdown text={request.plan} />
            {reason && <p className="wrap-anywhere mt-2 border-t pt-2 text-muted">Rejected{reason}</p>}
          </div>
        )}
      </div>
    );
  }
  const Icon = request.type === 'steps' ? Footprints : MessageCircleQuestion;
  const answers = (outcome.type === 'allowed' && outcome.answers) || [];
  const exchanges =
    request.type === 'steps'
      ? [[`Paused after ${request.used} steps`, verdict(`Allowed ${request.more} more`, 'Ended here')]]
      : request.type === 'confirm'
        ? [[request.title, verdict('Allowed', 'Denied')]]
        : request.questions.map(({ text }, index) => [text, verdict(answers[index]?.join(', ') ?? '', 'Declined')]);
  return (
    <div className="flex gap-2 py-1 text-sm">
      <Icon size={14} aria-hidden className="mt-[3px] text-muted" />
      <dl className="wrap-anywhere space-y-1 whitespace-pre-wrap">
        {exchanges.map(([asked, answered]) => (
          <div key={asked}>
            <dt className="text-muted">{asked}</dt>
            <dd className="font-medium">{answered}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
