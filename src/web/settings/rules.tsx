import { Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { describeGrant, type Rule } from '../../contract/index.ts';
import { PartNotLoaded } from '../changes/parts.tsx';
import { act, useFolder, useOperation } from '../data/api.ts';
import { useSession } from '../data/live.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Ticks } from '../ui/ticks.tsx';
import { toast } from '../ui/toast.tsx';
import { RuleDialog } from './rule-dialog.tsx';
import { Row, Rows, Section } from './section.tsx';

function RuleRow({ rule: { id, folderId, sessionId, grant } }: { rule: Rule }) {
  const folder = useFolder(folderId);
  const session = useSession(sessionId ?? '');
  const what = describeGrant(grant);
  const who = sessionId ? `Only ${session ? `"${session.title}"` : 'an archived session'}` : 'Every session';

  async function remove() {
    if ((await act('rule.remove', { id })) === undefined) return;
    const again =
      grant.kind === 'connection' ? { kind: grant.kind, connection: grant.connectionId, prefix: grant.prefix } : grant;
    toast(`Removed the rule for ${what}.`, {
      undo: () => act('rule.add', { folder: folderId, sessionId: sessionId ?? undefined, grant: again }),
    });
  }

  return (
    <Row title={<Ticks text={`Allow ${what}`} />} detail={`${who} in ${folder?.name ?? '…'}`}>
      <IconButton icon={Trash2} label={`Remove the rule for ${what}`} onClick={remove} />
    </Row>
  );
}

export function Rules() {
  const list = useOperation('rule.list', {});
  const rules = list.data;
  const folders = useOperation('folder.list', {}).data ?? [];
  const [adding, setAdding] = useState(false);
  return (
    <Section
      title="Rules"
      about="What agents may do without asking."
      action={
        <Button icon={Plus} disabled={!folders.length} onClick={() => setAdding(true)}>
          Add rule
        </Button>
      }
    >
      <PartNotLoaded what="The rules" query={list} />
      <Rows empty={rules?.length === 0 && 'No rule yet. "Always allow" on a request saves one.'}>
        {rules?.map((rule) => (
          <RuleRow key={rule.id} rule={rule} />
        ))}
      </Rows>
      {adding && <RuleDialog folders={folders} onClose={() => setAdding(false)} />}
    </Section>
  );
}
