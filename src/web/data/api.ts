import { QueryClient, type UseQueryOptions, useQuery } from '@tanstack/react-query';
import { type Input, messageOf, type OperationName, type Output } from '../../contract/index.ts';
import { toast } from '../ui/toast.tsx';
import { call } from './hub.ts';

export { call, token } from './hub.ts';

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
