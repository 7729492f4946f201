import { ChevronDown } from 'lucide-react';
import type { RefObject } from 'react';
import { Button } from '../ui/button.tsx';
import { Menu, MenuItem } from '../ui/menu.tsx';

interface Props {
  page: RefObject<HTMLElement | null>;
}

/** The focus goes along, or the next Tab would scroll back to the top. */
function goTo(section: HTMLElement): void {
  section.scrollIntoView();
  section.focus({ preventScroll: true });
}

/** Rendered as the menu opens, so it lists the sections that the page then has. */
function Items({ page }: Props) {
  return [...(page.current?.querySelectorAll<HTMLElement>('section[aria-label]') ?? [])].map((section) => (
    <MenuItem key={section.ariaLabel} onClick={() => goTo(section)}>
      {section.ariaLabel}
    </MenuItem>
  ));
}

export function GoTo({ page }: Props) {
  return (
    <Menu trigger={<Button icon={ChevronDown}>Go to</Button>}>
      <Items page={page} />
    </Menu>
  );
}
