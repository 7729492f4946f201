import { activeView } from './history.ts';
import { destination } from './navigation.ts';
import { pathOf } from './views.tsx';

const CONTROLS = ':is(a[href], button, input, select, textarea, [tabindex="0"]):not(:disabled)';
const POPUPS = '[role=dialog], [role=menu]';
/** The keys that can take their own control out of the page. */
const ACTING = ['Enter', ' ', 'Delete', 'Escape'];
const TICK_MS = 40;
/** How long after a key its result can still come. */
const PATIENCE_MS = 10_000;

/** The last focused control outside a popup and what held it in its view, innermost first, each with its neighbours. */
let trail: { element: Element; beside: (Element | null)[] }[] = [];
/** The row that the focus was last on in each view. */
const places = new WeakMap<Element, HTMLElement>();

function remember(target: Element | null): void {
  if (!target || target === document.body || !target.closest('#root')) return;
  trail = [];
  for (let element: Element | null = target; element; element = element.parentElement) {
    const beside = element.matches('li') ? [element.nextElementSibling, element.previousElementSibling] : [];
    trail.push({ element, beside });
    if (!element.matches('[data-view]')) continue;
    if (target.matches('[data-entry], [data-stop]')) places.set(element, target as HTMLElement);
    return;
  }
}

const visible = (element: Element) => element.checkVisibility({ visibilityProperty: true });
const firstIn = (within: Element | null, selector: string) =>
  [...(within?.querySelectorAll<HTMLElement>(selector) ?? [])].find(visible);

/** The row that moved up, or else the nearest part that is left. What is done in a transcript leads back to writing. */
function heir(): HTMLElement | undefined {
  const lost = trail[0]?.element;
  if (lost instanceof HTMLElement && lost.matches(CONTROLS) && visible(lost)) return lost;
  const wanted = trail.some(({ element }) => element.role === 'log') ? '[data-entry]' : CONTROLS;
  return trail
    .flatMap(({ element, beside }) => [element, ...beside])
    .reduce<HTMLElement | undefined>((found, part) => found ?? firstIn(part, wanted), undefined);
}

/** Into the active view, where it last was or at the element marked `data-entry`, unless the view has placed the focus itself. */
function enterView(): void {
  const panel = firstIn(document.body, `[data-view="${pathOf(activeView.get())}"]`);
  if (!panel || (panel.contains(document.activeElement) && panel !== document.activeElement)) return;
  const place = places.get(panel);
  const entry = place && place !== panel && visible(place) ? place : (firstIn(panel, '[data-entry]') ?? panel);
  if (entry.tabIndex < 0 && !entry.hasAttribute('tabindex')) {
    // Only for now: a click into something focusable would keep the keys from scrolling what was clicked.
    entry.tabIndex = -1;
    entry.addEventListener('blur', () => entry.removeAttribute('tabindex'), { once: true });
  }
  entry.focus({ preventScroll: true });
}

/**
 * Keeps a keyboard's place: the focus follows it into a view that it opens, and goes to a neighbour when it removes the
 * focused control. It acts only on what a key has just done, so it never moves the focus from under a word being typed.
 */
export function keepFocus(): void {
  let timer: ReturnType<typeof setInterval> | undefined;
  let keyedAt = performance.now();
  let moved = false;

  function watch(mend: () => void): void {
    clearInterval(timer);
    timer = setInterval(() => {
      if (performance.now() - keyedAt > PATIENCE_MS) clearInterval(timer);
      else if (!firstIn(document.body, POPUPS)) mend();
    }, TICK_MS);
  }
  function rescue(): void {
    if (document.activeElement !== document.body) return;
    moved = true;
    const next = heir();
    if (next) next.focus();
    else watch(enterView);
  }
  function onKeyDown(event: KeyboardEvent): void {
    const acts = ACTING.includes(event.key);
    // A key that is held must not go on to the control that has taken the place of its own.
    if (event.repeat && moved && acts) {
      event.preventDefault();
      event.stopPropagation();
      return;
    }
    moved = false;
    keyedAt = performance.now();
    remember(document.activeElement);
    clearInterval(timer);
    if (acts) watch(rescue);
  }

  // On the document, so that a shortcut, which the window has taken, does not end the watch that it began.
  document.addEventListener('keydown', onKeyDown, true);
  addEventListener('pointerdown', () => (keyedAt = -Infinity), true);
  addEventListener('keydown', () => (keyedAt = performance.now()), true);
  destination.subscribe(() => watch(enterView));
}
