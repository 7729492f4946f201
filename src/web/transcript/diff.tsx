import type { FileEdit } from '../../contract/index.ts';

/** `root` is the folder that the path is shown relative to. */
export default function Diff({ edit }: { edit: FileEdit; root?: string }) {
  return <pre>{edit.patch}</pre>;
}
