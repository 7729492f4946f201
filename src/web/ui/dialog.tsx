import { Dialog as Base } from '@base-ui/react/dialog';
import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from './button.tsx';
import { cx, popupClass } from './classes.ts';

interface Props {
  title: string;
  onClose(): void;
  /** `code` has room for lines of source. */
  wide?: boolean | 'code';
  initialFocus?: Base.Popup.Props['initialFocus'];
  children: ReactNode;
}

/** Open for as long as it is rendered. It hangs from the top, so that it does not jump when its content grows. */
export function Dialog({ title, onClose, wide, initialFocus, children }: Props) {
  return (
    <Base.Root open onOpenChange={(open) => open || onClose()}>
      <Base.Portal>
        <Base.Backdrop className="fixed inset-0 z-40 bg-scrim" />
        <Base.Popup
          initialFocus={initialFocus}
          className={cx(
            popupClass,
            'fixed inset-x-3 top-[min(12dvh,8vw)] z-40 mx-auto max-h-[84dvh] max-sm:top-3 max-sm:max-h-[calc(100dvh-1.5rem)] overflow-y-auto p-4',
            wide === 'code' ? 'max-w-6xl' : wide ? 'max-w-2xl' : 'max-w-md',
          )}
        >
          <Base.Title className="wrap-anywhere mb-3 pr-8 font-semibold text-base">{title}</Base.Title>
          {children}
          <Base.Close render={<IconButton icon={X} label="Close" className="absolute top-3 right-3" />} />
        </Base.Popup>
      </Base.Portal>
    </Base.Root>
  );
}
