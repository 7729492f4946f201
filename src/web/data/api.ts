import { QueryClient, type UseQueryOptions, useQuery } from '@tanstack/react-query';
import { createClient, type Input, messageOf, type OperationName, type Output } from '../../contract/index.ts';
import { toast } from '../ui/toast.tsx';
import { createPreference } from './store.ts';

/** In localStorage, which unlike a cookie belongs to this exact origin. Null: signed out. */
export const token = createPreference<string | null>('token', null);

export const call = createClient(async (path, headers, body) => {
  const response = await fetch(path, { method: 'POST', headers, body });
  if (response.status === 401 && path !== '/api/auth.redeem') token.set(null);
  return { status: response.status, text: await response.text() };
}, token.get);

/** Calls an operation for a control that has no place of its own for an error. Undefined: it was refused. */
export function act<Name extends OperationName>(name: Name, input: Input<Name>): Promise<Output<Name> | undefined> {
  return call(name, input).catch((error: unknown) => void toast(messageOf(error), { tone: 'danger' }));
}

export const queryClient = new QueryClient({
  // The hub says when a list changes, and it is on this machine whether or not the browser thinks it is online.
  defaultOptions: { queries: { retry: false, staleTime: 60_000, networkMode: 'always' } },
});

export function useOperation<Name extends OperationName>(
  name: Name,
  input: Input<Name>,
  options?: Omit<UseQueryOptions<Output<Name>>, 'queryKey' | 'queryFn'>,
) {
  return useQuery({ queryKey: [name, input], queryFn: () => call(name, input), ...options });
}

export const useFolder = (id: string) => useOperation('folder.list', {}).data?.find((folder) => folder.id === id);
