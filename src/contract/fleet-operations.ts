import * as z from 'zod';
import { query } from './define.ts';
import type { Pool } from './fleet.ts';

export const poolName = z
  .string()
  .regex(/^[a-z0-9][\w.-]{0,62}$/i, 'must be up to 63 letters, digits, dots, dashes or underscores');

export const fleetOperations = {
  'machine.list': query<Pool[]>('List the pools, with their runners and the steps that those have')({}),
};
