import { ChevronDown } from 'lucide-react';
import type { RefObject } from 'react';
import { Button } from '../ui/button.tsx';
import { Menu, MenuItem } from '../ui/menu.tsx';

interface Props {
  page: RefObject<HTMLElement | null>;
}

/** Rendered as the menu opens, so it lists the sections that the page then has. */
function Items({ page }: Props) {
  return [...(page.current?.querySelectorAll('section[aria-label]') ?? [])].map((section) => (
    <MenuItem key={section.ariaLabel} onClick={() => section.scrollIntoView()}>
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
