import type { Check, FolderStatus } from '../../contract/index.ts';
import { Finding } from '../settings/checks.tsx';

export const blocks = ({ status, topic }: Check) => status === 'failed' && topic !== 'sandbox';

/** `checks` are the provider's; none while the doctor is still at work. */
export function Warnings({ checks, folder }: { checks: Check[]; folder?: FolderStatus }) {
  const found: Pick<Check, 'status' | 'detail' | 'fix'>[] = checks.filter(({ status }) => status !== 'ok');
  if (checks[0] && !checks.some((check) => blocks(check) || check.topic === 'sandbox')) {
    const detail = `${checks[0].subject} has no sandbox: commands ask even in Instant, and run with your full rights.`;
    found.push({ status: 'warning', detail });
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
