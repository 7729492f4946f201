export type * from './driver.ts';
export { TAG_VARIABLE } from './process-table.ts';
export { Processes } from './processes.ts';
export { createProviders, type DriverLease, type Providers } from './registry.ts';
export { providers } from './tables.ts';
