import * as z from 'zod';
import { query } from './define.ts';
import { POOL_PATTERN, type Pool } from './fleet.ts';

export const poolName = z
  .string()
  .regex(new RegExp(`^${POOL_PATTERN}$`), 'must be up to 63 letters, digits, dots, dashes or underscores');

export const fleetOperations = {
  'machine.list': query<Pool[]>('List the pools, with their runners and the steps that those have')({}),
};
