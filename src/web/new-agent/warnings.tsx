import type { Check, FolderStatus } from '../../contract/index.ts';
import { Finding } from '../settings/checks.tsx';

export const blocks = ({ status, topic }: Check) => status === 'failed' && topic !== 'sandbox';

/** `checks` are the provider's; none while the doctor is still at work. */
export function Warnings({ checks, folder }: { checks: Check[]; folder?: FolderStatus }) {
  const sandbox = checks.find(({ topic }) => topic === 'sandbox');
  const found: Pick<Check, 'status' | 'detail' | 'fix'>[] = checks.filter(
    ({ status, topic }) => status !== 'ok' && topic !== 'sandbox',
  );
  if (checks[0] && !checks.some(blocks) && sandbox?.status !== 'ok') {
    const detail = `${checks[0].subject} has no sandbox here: commands ask even in Instant, and run with your full rights.`;
    found.push({ status: 'warning', detail, fix: sandbox?.fix });
  }
  if (folder?.exists === false) found.unshift({ status: 'failed', detail: `${folder.path} is missing.` });
  if (!found.length) return null;
  return (
    <ul aria-label="Warnings" className="flex flex-col gap-2 border-t pt-3">
      {found.map((finding) => (
        <Finding key={finding.detail} {...finding} />
      ))}
    </ul>
  );
}
