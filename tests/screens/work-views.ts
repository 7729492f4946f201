import type { Entry } from './stage.ts';

export const workViews: Record<string, Entry> = {};
