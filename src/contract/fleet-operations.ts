import * as z from 'zod';
import { query } from './define.ts';
import { POOL_NAME, type Pool } from './fleet.ts';

export const poolName = z.string().regex(POOL_NAME.pattern, POOL_NAME.problem);

export const fleetOperations = {
  'machine.list': query<Pool[]>('List the pools, with their runners and the steps that those have')({}),
};
