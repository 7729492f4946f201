import type { ClientContext, NewSessionResponse } from '@agentclientprotocol/sdk';
import type { Model } from '../../contract/index.ts';
import { stringAt, valueAt } from './fields.ts';

/** The models of a session, and the one that it began with. */
export interface ModelChoice {
  models: Model[];
  initial: string | undefined;
  choose(agent: ClientContext, sessionId: string, model: string): Promise<unknown>;
}

/** Agents offer models as a configuration option, or in the `models` field of the protocol's earlier drafts. */
export function modelChoiceOf(session: Pick<NewSessionResponse, 'configOptions'>): ModelChoice {
  const option = session.configOptions?.find(({ category }) => category === 'model');
  const model = (id: string, name: string, description: string | null | undefined, initial: unknown): Model => ({
    id,
    name,
    description: description ?? '',
    isDefault: id === initial,
    efforts: [],
  });
  if (option?.type === 'select') {
    return {
      initial: option.currentValue,
      models: option.options
        .flatMap((entry) => ('group' in entry ? entry.options : entry))
        .map(({ value, name, description }) => model(value, name, description, option.currentValue)),
      choose: (agent, sessionId, value) =>
        agent.request('session/set_config_option', { sessionId, configId: option.id, value }),
    };
  }
  const initial = stringAt(session, 'models', 'currentModelId');
  const listed = valueAt(session, 'models', 'availableModels');
  return {
    initial,
    models: (Array.isArray(listed) ? listed : []).flatMap((entry) => {
      const id = stringAt(entry, 'modelId');
      return id ? model(id, stringAt(entry, 'name') ?? id, stringAt(entry, 'description'), initial) : [];
    }),
    choose: (agent, sessionId, modelId) => agent.request('session/set_model', { sessionId, modelId }),
  };
}
