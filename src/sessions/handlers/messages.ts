import type { Handlers, MessageResult } from '../../contract/index.ts';
import type { Core } from '../core.ts';

export function messageHandlers({ store, records, mailbox, runner, turnLog, attachments }: Core) {
  function untilEnded(messageId: string, signal: AbortSignal): Promise<MessageResult> {
    const { sessionId } = mailbox.row(messageId);
    return new Promise((resolve, reject) => {
      const check = () => {
        try {
          signal.throwIfAborted();
          const result = turnLog.resultOf(messageId);
          if (!result) return;
          resolve(result);
        } catch (error) {
          reject(error);
        }
        stopListening();
      };
      const stopListening = store.listen((_, event) => {
        if (event.type === 'session.deleted' || (event.type === 'session.changed' && event.session.id === sessionId))
          check();
      });
      signal.addEventListener('abort', stopListening);
      check();
    });
  }

  return {
    'message.list': ({ sessionId }) => mailbox.list(records.row(sessionId).id),
    'message.edit': ({ id, text }) => {
      mailbox.edit(id, text);
      return null;
    },
    'message.withdraw': ({ id }) => {
      mailbox.remove(mailbox.waiting(id), null);
      return null;
    },
    'message.steer': ({ id }) => {
      runner.steer(id);
      return null;
    },
    'message.wait': ({ id }, { signal }) => untilEnded(id, signal),
    'attachment.add': (input) => {
      records.row(input.sessionId);
      return attachments.add(input);
    },
    'attachment.read': ({ id }) => {
      const { data, ...attachment } = attachments.read(id);
      return { ...attachment, base64: data.toString('base64') };
    },
  } satisfies Partial<Handlers>;
}
