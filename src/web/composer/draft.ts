import { type Attachment, limits, messageOf } from '../../contract/index.ts';
import { call } from '../data/api.ts';
import { createStore } from '../data/store.ts';
import { formatBytes } from '../transcript/format.ts';

interface Content {
  text: string;
  attachments: Attachment[];
}

interface State extends Content {
  uploading: File[];
  /** Sent, and not yet acknowledged by the hub. */
  sending: Content[];
  error?: string;
}

const BLANK: Content = { text: '', attachments: [] };

export const ATTACHMENT_LIMITS = `up to ${limits.attachmentsPerMessage} files of ${formatBytes(limits.attachmentBytes)} each`;
export const isEmpty = ({ text, attachments }: Content): boolean => !/\S/.test(text) && attachments.length === 0;

const join = (parts: Content[]): Content => ({
  text: parts.flatMap(({ text }) => text || []).join('\n\n'),
  attachments: parts.flatMap(({ attachments }) => attachments),
});

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(',').at(-1) ?? '');
    reader.onerror = () => reject(new Error('it cannot be read. To name a directory, type its path.'));
    reader.readAsDataURL(file);
  });
}

function createDraft(sessionId: string) {
  const key = `crewdeck.draft.${sessionId}`;
  const saved: Content = JSON.parse(localStorage.getItem(key) ?? 'null') ?? BLANK;
  const store = createStore<State>({ ...saved, uploading: [], sending: [] });
  let lastSend = Promise.resolve();

  function update(change: (state: State) => Partial<State>): void {
    store.set({ ...store.get(), ...change(store.get()) });
    const unsent = join([...store.get().sending, store.get()]);
    localStorage.removeItem(key);
    try {
      if (!isEmpty(unsent)) localStorage.setItem(key, JSON.stringify(unsent));
    } catch {
      store.set({ ...store.get(), error: 'This draft is too long for the browser to keep. A reload would lose it.' });
    }
  }

  async function upload(file: File): Promise<void> {
    const { attachments, uploading } = store.get();
    try {
      if (file.size > limits.attachmentBytes || attachments.length + uploading.length >= limits.attachmentsPerMessage)
        throw new Error(`a message takes ${ATTACHMENT_LIMITS}.`);
      update(() => ({ uploading: [...uploading, file] }));
      const base64 = await base64Of(file);
      const added = await call('attachment.add', { sessionId, name: file.name, mediaType: file.type, base64 });
      update((state) => ({ attachments: [...state.attachments, added] }));
    } catch (error) {
      update(() => ({ error: `${file.name} was not attached: ${messageOf(error)}` }));
    }
    update((state) => ({ uploading: state.uploading.filter((other) => other !== file) }));
  }

  /** Puts content ahead of whatever has been typed since. */
  const takeBack = (content: Content) => update((state) => join([content, state]));

  return {
    ...store,
    takeBack,
    setText: (text: string) => update(() => ({ text, error: undefined })),
    detach: ({ id }: Attachment) =>
      update(({ attachments }) => ({ attachments: attachments.filter((other) => other.id !== id) })),
    attach(files: Iterable<File>): void {
      update(() => ({ error: undefined }));
      for (const file of files) void upload(file);
    },
    /** Clears the field at once, and fills it again if the hub refuses. Messages leave in order. */
    send(steer: boolean): void {
      const { text, attachments, uploading } = store.get();
      const content = { text, attachments };
      if (isEmpty(content) || uploading.length > 0) return;
      update(({ sending }) => ({ ...BLANK, sending: [...sending, content], error: undefined }));
      lastSend = lastSend.then(async () => {
        const attachmentIds = attachments.map(({ id }) => id);
        const refusal = await call('session.send', { id: sessionId, text, attachmentIds, steer }).then(
          () => undefined,
          (error: unknown) => `Not sent. ${messageOf(error)}`,
        );
        update((state) => ({
          sending: state.sending.slice(1),
          ...(refusal && { ...join([content, state]), error: refusal }),
        }));
      });
    },
  };
}

const drafts = new Map<string, ReturnType<typeof createDraft>>();

/** What the user is writing to a session. Its panel and its agent card share it, and it outlives the page. */
export function draftOf(sessionId: string) {
  const draft = drafts.get(sessionId) ?? createDraft(sessionId);
  drafts.set(sessionId, draft);
  return draft;
}
