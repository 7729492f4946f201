export { agentRecords } from './agent-records.ts';
export { findAgentSettings } from './agent-settings.ts';
export { modelKeysIn } from './confine.ts';
export { isRepositoryOn, isRepositoryRoot, readGit } from './git.ts';
export { type Access, type Content, type Disk, type FileFacts, type Host, isLink } from './host.ts';
export { listFiles } from './list-files.ts';
export { localHost } from './local-host.ts';
export {
  existingDirectory,
  expandHome,
  fromDirectory,
  isDirectory,
  isInside,
  kindAt,
  overlaps,
  resolvePath,
} from './paths.ts';
export { isPlaceholder, sweepPlaceholders } from './placeholders.ts';
export { createFolders, type Folders, isOn } from './registry.ts';
export { type Allowance, askPackageManagers, NPM_THROUGH_PROXY } from './sandbox.ts';
export { folders } from './tables.ts';
