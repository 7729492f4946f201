import type { Page } from '@playwright/test';

/** Runs in the page. `step` is told of each press of Tab. */
function watchFocus() {
  const CONTROLS = 'a[href], button, input, select, textarea, summary, [contenteditable=true], [tabindex="0"]';
  /** Arrow keys move within these, so Tab need only get in. */
  const GROUPS = `${['radiogroup', 'tablist', 'listbox', 'tree', 'grid', 'toolbar'].map((role) => `[role=${role}]`)}, [data-roving]`;
  const modal = [...document.querySelectorAll('[role=dialog], [role=alertdialog]')].at(-1);
  const controls = [...(modal ?? document).querySelectorAll(CONTROLS)].filter(
    (control) =>
      control.checkVisibility({ visibilityProperty: true }) &&
      !control.matches(':disabled, [aria-disabled=true]') &&
      !control.closest('[inert], [aria-hidden=true], [data-base-ui-focus-guard]'),
  );
  const describe = (element) =>
    `${element.localName} "${(element.ariaLabel ?? element.textContent).slice(0, 50) || element.outerHTML.slice(0, 120)}"`;
  /** A mark may be drawn on what holds the control, or on what it holds. */
  const look = (element) =>
    [element, element.firstElementChild, element.parentElement, element.parentElement?.parentElement]
      .flatMap((part) => (part ? [getComputedStyle(part), getComputedStyle(part, '::after')] : []))
      .map((style) => [
        style.outlineStyle === 'none' || style.outline,
        style.boxShadow,
        style.borderColor,
        style.backgroundColor,
        style.stroke,
      ])
      .join();
  const reached = new Set<Element>();
  const problems: string[] = [];
  let last: { element: Element; look: string } | undefined;
  let wrapped = Boolean(modal);
  return {
    step() {
      const element = document.activeElement;
      if (element === last?.element) return 'stayed';
      const hasCaret = last?.element.matches('textarea, [contenteditable=true], input:read-write, iframe');
      if (last?.element.isConnected && !hasCaret && look(last.element) === last.look) {
        problems.push(`no focus mark on ${describe(last.element)}`);
      }
      last = undefined;
      if (element === document.body) wrapped = true;
      if (element === document.body || element.matches('[data-base-ui-focus-guard]')) return 'moved';
      if (reached.has(element)) return 'round';
      reached.add(element);
      last = { element, look: look(element) };
      if (!element.matches('input, textarea') && !element.checkVisibility({ opacityProperty: true })) {
        problems.push(`the focus is on the invisible ${describe(element)}`);
      }
      return 'moved';
    },
    end() {
      if (!wrapped) return [...problems, `the focus is trapped at ${describe(document.activeElement)}`];
      const inReachedGroup = (control) =>
        [...reached].some(
          (other) =>
            control.closest(GROUPS)?.contains(other) || (control.type === 'radio' && control.name === other.name),
        );
      const missed = controls.filter((one) => one.isConnected && !reached.has(one) && !inReachedGroup(one));
      return [...problems, ...missed.map((control) => `Tab does not reach ${describe(control)}`)];
    },
  };
}

/** Goes once round the page, or round its open dialog, and gives what is wrong. An open menu is left to its arrows. */
export async function walkWithTab(page: Page, leaveWith?: string): Promise<string[]> {
  if (await page.getByRole('menu').count()) return [];
  const walk = await page.evaluateHandle(watchFocus);
  // A date field or a frame takes several presses to cross.
  for (let presses = 0, stayed = 0; presses < 2000 && stayed < 12; presses++) {
    await page.keyboard.press(stayed === 1 && leaveWith ? leaveWith : 'Tab');
    const outcome = await walk.evaluate(async ({ step }) => {
      await new Promise(requestAnimationFrame);
      return step();
    });
    if (outcome === 'round') break;
    stayed = outcome === 'stayed' ? stayed + 1 : 0;
  }
  return [...new Set(await walk.evaluate(({ end }) => end()))];
}
