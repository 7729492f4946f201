import { onDemand } from '../../ui/on-demand.tsx';

/** What the board shows of teams. Its code is fetched once some agent has a link or a band. */
export const Gutter = onDemand(() => import('./gutter.tsx'));
export const Badges = onDemand(async () => ({ default: (await import('./badges.tsx')).Badges }));
export const Marks = onDemand(async () => ({ default: (await import('./badges.tsx')).Marks }));
export const Role = onDemand(async () => ({ default: (await import('./badges.tsx')).Role }));
