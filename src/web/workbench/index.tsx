import { barClass } from '../changes/parts.tsx';
import { Connections } from './connections/index.tsx';
import { FoldersSection } from './folders.tsx';

export default function WorkbenchView() {
  return (
    <div className="flex h-full flex-col">
      <div className={barClass}>
        <h2 className="font-semibold">Workbench</h2>
      </div>
      <div className="min-h-0 flex-1 overflow-y-auto">
        <div className="mx-auto flex max-w-5xl flex-col gap-8 p-4">
          <FoldersSection />
          <Connections />
        </div>
      </div>
    </div>
  );
}
