export { backUp, backupPlace } from './backup.ts';
export { prepareDataDir } from './data-dir.ts';
export { type Hub, type HubOptions, startHub } from './hub.ts';
export { cancelRestore, stageRestore } from './restore.ts';
