import { unescape as decode } from 'node:querystring';
import { type Digest, messageOf, type Notice } from '../contract/index.ts';
import type { Address, ChannelRow } from './tables.ts';

export interface Delivery {
  digest: Digest;
  notices: Notice[];
  hubUrl: string;
  identity: { publicKey: string; privateKey: string } | undefined;
}

interface Outgoing {
  url: URL;
  headers: Record<string, string>;
  body: string | Buffer;
}

const TIMEOUT_MS = 10_000;
const PUSH_SECONDS = 24 * 60 * 60;
const JSON_TYPE = { 'content-type': 'application/json' };

/** With these three escaped, Slack finds no mention and no link in a text. */
const forSlack = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

async function compose(
  { type }: ChannelRow,
  { url: text, pushKeys }: Address,
  { digest, notices, hubUrl, identity }: Delivery,
): Promise<Outgoing> {
  const url = new URL(text);
  const { title, body } = digest;
  const link = hubUrl + digest.path;
  switch (type) {
    case 'json': {
      const listed = notices.map(({ path, ...notice }) => ({ ...notice, url: hubUrl + path }));
      return {
        url,
        headers: JSON_TYPE,
        body: JSON.stringify({ id: digest.id, title, body, url: link, notices: listed }),
      };
    }
    case 'slack': {
      const text = `${forSlack(title)}\n${forSlack(body)}\n<${link}|Open Crewdeck>`;
      return { url, headers: JSON_TYPE, body: JSON.stringify({ text, unfurl_links: false, unfurl_media: false }) };
    }
    case 'ntfy':
      // As parameters, since a header cannot hold every character.
      url.searchParams.set('title', title);
      url.searchParams.set('click', link);
      return { url, headers: { 'content-type': 'text/plain; charset=utf-8' }, body: body || title };
    case 'browser': {
      if (!pushKeys || !identity) throw new Error('it has no push subscription');
      const { generateRequestDetails } = await import('web-push');
      const options = { vapidDetails: { subject: 'mailto:crewdeck@example.com', ...identity }, TTL: PUSH_SECONDS };
      const request = generateRequestDetails({ endpoint: url.href, keys: pushKeys }, JSON.stringify(digest), options);
      return { url, headers: request.headers, body: request.body };
    }
  }
}

/** `again`: a later try may work. `gone`: the address no longer exists. A problem never holds the address. */
export type Outcome = { problem: null } | { problem: string; again: boolean; gone: boolean };

export async function deliver(channel: ChannelRow, address: Address, delivery: Delivery): Promise<Outcome> {
  try {
    const { url, body, ...request } = await compose(channel, address, delivery);
    const headers = { ...request.headers };
    if (url.username || url.password) {
      const credentials = Buffer.from(`${decode(url.username)}:${decode(url.password)}`);
      Object.assign(url, { username: '', password: '' });
      headers.authorization = `Basic ${credentials.toString('base64')}`;
    }
    const {
      ok,
      status,
      body: reply,
    } = await fetch(url, {
      method: 'POST',
      headers,
      body,
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    await reply?.cancel();
    return ok
      ? { problem: null }
      : {
          problem: `${url.host} answered ${status}.`,
          again: status === 429 || status >= 500,
          gone: status === 404 || status === 410,
        };
  } catch (error) {
    const cause = error instanceof Error && error.cause ? error.cause : error;
    return {
      problem: `${new URL(address.url).host} could not be reached: ${messageOf(cause)}`,
      again: true,
      gone: false,
    };
  }
}
