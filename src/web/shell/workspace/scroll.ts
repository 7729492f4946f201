/** A ref for a panel. The browser forgets how far things were scrolled when the dock takes them out of the page. */
export function keepScroll(panel: HTMLElement | null): (() => void) | undefined {
  if (!panel) return undefined;
  const tops = new Map<Element, number>();
  function remember({ target }: Event) {
    if (target instanceof Element && target.clientHeight) tops.set(target, target.scrollTop);
  }
  const shown = new ResizeObserver(() => {
    for (const [element, top] of tops) {
      if (!panel.contains(element)) tops.delete(element);
      else if (!element.scrollTop) element.scrollTop = top;
    }
  });
  shown.observe(panel);
  panel.addEventListener('scroll', remember, true);
  return () => {
    shown.disconnect();
    panel.removeEventListener('scroll', remember, true);
  };
}
