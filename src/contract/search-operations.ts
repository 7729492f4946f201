import * as z from 'zod';
import { query } from './define.ts';
import { limits } from './limits.ts';
import { type Hit, hitKinds } from './search.ts';

export const searchOperations = {
  'search.query': query<Hit[]>('Search session titles, cards, notes, reports and transcripts')({
    query: z.string().max(limits.searchChars),
    kind: z.enum(hitKinds).optional(),
    limit: z.int().min(1).max(limits.searchHits).default(10).describe('The most hits of each kind'),
  }),
};
