import { homedir } from 'node:os';
import { resolve } from 'node:path';

/** A shell leaves `~` alone in quotes and after `=`. */
export const typedPath = (path: string): string => resolve(path.replace(/^~(?=$|[\\/])/, () => homedir()));

export const dataDirOf = ({ dataDir }: { dataDir?: string }): string => typedPath(dataDir || '~/.crewdeck');
