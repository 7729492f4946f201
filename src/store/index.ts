export { type Clock, systemClock, within } from './clock.ts';
export { json } from './columns.ts';
export { unlessInUse } from './constraints.ts';
export { newId, newSecret } from './ids.ts';
export { lockDataDir } from './lock.ts';
export { reportFault } from './report.ts';
export { ageOf, DATABASE_FILE } from './schema-version.ts';
export { createSerial } from './serial.ts';
export { type LoggedEvent, RETRY_MS, Store } from './store.ts';
