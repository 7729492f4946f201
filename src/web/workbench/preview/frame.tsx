import { useCallback, useState } from 'react';

/** The page keeps its own origin, which is not the app's. It may not steer the app's window, nor use a device. */
const SANDBOX = 'allow-scripts allow-same-origin allow-forms allow-modals allow-popups allow-downloads';

/** A page at a device's `width`, scaled down where the panel is narrower. */
export function Frame({ url, width }: { url: string; width: number | undefined }) {
  const [room, setRoom] = useState(0);
  const measure = useCallback((element: HTMLDivElement) => {
    const observer = new ResizeObserver(() => setRoom(element.clientWidth));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  const scale = width && room ? Math.min(1, room / width) : 1;
  return (
    <div ref={measure} className="flex min-h-0 flex-1 justify-center overflow-hidden bg-sunken">
      <iframe
        title="Previewed page"
        src={url}
        sandbox={SANDBOX}
        referrerPolicy="no-referrer"
        style={{ width: width ?? '100%', height: `${100 / scale}%`, scale }}
        className="scheme-light shrink-0 origin-top bg-on-accent ring ring-line"
      />
    </div>
  );
}
