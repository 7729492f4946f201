export type * from './archive.ts';
export * from './driver.ts';
export { Processes } from './processes.ts';
export { createProviders, type DriverLease, loadDriver, type Providers } from './registry.ts';
export type { Scenes } from './scripted/script.ts';
export { providers } from './tables.ts';

/** The MCP library is slow to load. */
export const loadToolServer = () => import('./tool-server.ts');
export const loadMcpEndpoint = () => import('./mcp-endpoint.ts');
export { describeEdit } from './edits.ts';
