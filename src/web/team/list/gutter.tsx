import { memo, useMemo } from 'react';
import { edgeKey } from '../../../contract/index.ts';
import { cardHeight } from '../../board/card.tsx';
import { openLink } from '../dialogs.tsx';
import { useFocus, useScene } from '../hooks.ts';
import { describeLink } from '../looks.ts';
import { Dots, Wire } from '../wire.tsx';
import { type Row, routeLanes } from './lanes.ts';

interface Props {
  ids: string[];
  compact: boolean;
  expanded: string[];
  width: number;
  /** The rows in and near the view. A link that only passes them is drawn too. */
  first: number;
  last: number;
}

/** Places come from the cards' fixed heights, not from the page, where most cards of a long list are not. */
export default memo(function Gutter({ ids, compact, expanded, width, first, last }: Props) {
  const { links, names } = useScene();
  const focus = useFocus();
  const routes = useMemo(() => {
    const rows = new Map<string, Row>();
    let top = 0;
    for (const [index, id] of ids.entries()) {
      rows.set(id, { index, top });
      top += cardHeight(compact, expanded.includes(id));
    }
    return routeLanes(links, rows, width, compact);
  }, [links, ids, compact, expanded, width]);
  const shown = routes.filter((route) => route.first <= last && route.last >= first);
  return (
    // The cards' badges say the same in words.
    <svg aria-hidden="true" width={width} className="pointer-events-none absolute top-0 left-0 h-full">
      {shown.map((route) => (
        <Wire
          key={edgeKey(route.link)}
          route={route}
          label={describeLink(route.link, names)}
          focus={focus}
          onClick={openLink}
        />
      ))}
      <Dots routes={shown} />
    </svg>
  );
});
