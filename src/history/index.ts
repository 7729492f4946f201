import type { Handlers } from '../contract/index.ts';
import { fork, handOver, rewind, summaryOf } from './branch.ts';
import { createContext, type Dependencies } from './context.ts';
import { exportSession } from './export.ts';
import { importConversation, listConversations } from './import.ts';
import { terminalCommand } from './terminal.ts';

export { handOverNote, summarise } from './summary.ts';

export function historyHandlers(dependencies: Dependencies) {
  const context = createContext(dependencies);
  return {
    'history.list': ({ provider }) => listConversations(context, provider),
    'history.import': (input) => importConversation(context, input),
    'session.fork': (input) => fork(context, input),
    'session.rewind': (input) => rewind(context, input),
    'session.summary': ({ id }) => ({ text: summaryOf(context, id) }),
    'session.handOver': (input) => handOver(context, input),
    'session.terminal': ({ id }) => terminalCommand(context, id),
    'session.export': (input) => exportSession(context, input),
  } satisfies Partial<Handlers>;
}
