import { Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import {
  type Channel,
  messageOf,
  noticeKindNames,
  noticeKinds,
  type WebhookFormat,
  webhookFormats,
} from '../../contract/index.ts';
import { PartNotLoaded } from '../changes/parts.tsx';
import { act, call, useOperation } from '../data/api.ts';
import { useStore } from '../data/store.ts';
import { SwitchRow } from '../settings/general.tsx';
import { Row, Rows, Section } from '../settings/section.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { Field, FormDialog } from '../ui/form.tsx';
import { Menu, MenuCheckbox } from '../ui/menu.tsx';
import { toast } from '../ui/toast.tsx';
import { canNotify, ownChannel, setPush, turnOn } from './browser.ts';

const formatNames: Record<WebhookFormat, string> = { json: 'Plain JSON', slack: 'Slack', ntfy: 'ntfy' };

const orToast = (work: Promise<unknown>) => work.catch((error: unknown) => toast(messageOf(error), { tone: 'danger' }));

function WebhookDialog({ onClose }: { onClose(): void }) {
  const [url, setUrl] = useState('');
  const [chosen, setChosen] = useState<WebhookFormat>();
  const format = chosen ?? (url.includes('hooks.slack.com') ? 'slack' : url.includes('ntfy') ? 'ntfy' : 'json');
  return (
    <FormDialog
      title="Add a webhook"
      action="Add"
      onSubmit={() => call('channel.addWebhook', { url, format })}
      onClose={onClose}
    >
      <Field
        label="URL"
        hint="It is sent one line for each event, which can quote a command or a reply. The URL is not shown again."
      >
        <input
          required
          autoComplete="off"
          spellCheck={false}
          placeholder="https://"
          value={url}
          onChange={({ target }) => setUrl(target.value)}
        />
      </Field>
      <Field label="Format">
        <select value={format} onChange={({ target }) => setChosen(target.value as WebhookFormat)}>
          {webhookFormats.map((value) => (
            <option key={value} value={value}>
              {formatNames[value]}
            </option>
          ))}
        </select>
      </Field>
    </FormDialog>
  );
}

function ChannelRow({ channel, isOwn }: { channel: Channel; isOwn: boolean }) {
  const { id, name, type, kinds, push, problem } = channel;
  const [removing, setRemoving] = useState(false);
  const title = isOwn ? 'This browser' : name;
  const way =
    type === 'browser'
      ? push
        ? 'Browser, also with its tabs closed'
        : 'Browser, while a tab is open'
      : `Webhook, ${formatNames[type]}`;
  const choose = (kind: Channel['kinds'][number], on: boolean) =>
    act('channel.update', { id, kinds: noticeKinds.filter((one) => (one === kind ? on : kinds.includes(one))) });
  return (
    <Row title={title} detail={problem ? <span className="text-danger">{problem}</span> : way}>
      <Menu
        trigger={
          <Button aria-label={`Events for ${title}`}>{`${kinds.length} of ${noticeKinds.length} events`}</Button>
        }
      >
        {noticeKinds.map((kind) => (
          <MenuCheckbox key={kind} checked={kinds.includes(kind)} onCheckedChange={(on) => choose(kind, on)}>
            {noticeKindNames[kind]}
          </MenuCheckbox>
        ))}
      </Menu>
      <Button
        aria-label={`Test ${title}`}
        onClick={() => orToast(call('channel.test', { id }).then(() => toast('A test notification was sent.')))}
      >
        Test
      </Button>
      <IconButton icon={Trash2} label={`Remove ${title}`} onClick={() => setRemoving(true)} />
      {removing && (
        <FormDialog
          danger
          title={`Stop notifying ${isOwn ? 'this browser' : name}?`}
          action="Remove"
          onSubmit={() => call('channel.remove', { id })}
          onClose={() => setRemoving(false)}
        >
          <p className="text-muted">
            {type === 'browser' ? 'You can turn it on again from that browser.' : 'To add it again, you need its URL.'}
          </p>
        </FormDialog>
      )}
    </Row>
  );
}

export function NotificationSettings() {
  const list = useOperation('channel.list', {});
  const channels = list.data;
  const ownId = useStore(ownChannel);
  const own = channels?.find(({ id }) => id === ownId);
  const [adding, setAdding] = useState(false);
  return (
    <Section
      title="Notifications"
      about="Batched, and quiet about what you are looking at."
      action={
        <Button icon={Plus} onClick={() => setAdding(true)}>
          Add webhook
        </Button>
      }
    >
      <PartNotLoaded what="The notifications" query={list} />
      <Rows>
        {channels && !own && (
          <Row title="This browser" detail={canNotify ? 'Off.' : 'It cannot show notifications.'}>
            {canNotify && <Button onClick={() => orToast(turnOn())}>Turn on</Button>}
          </Row>
        )}
        {own && <ChannelRow channel={own} isOwn />}
        {own && 'PushManager' in window && (
          <SwitchRow
            title="Also with its tabs closed"
            detail="Web Push. The messages travel, encrypted, through your browser maker's service."
            on={own.push}
            onChange={(on) => orToast(setPush(own.id, on))}
          />
        )}
        {channels?.map((channel) => channel !== own && <ChannelRow key={channel.id} channel={channel} isOwn={false} />)}
      </Rows>
      {adding && <WebhookDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}
