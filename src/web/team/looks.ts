import { ArrowRight, Eye, GitFork, type LucideIcon, SquareTerminal } from 'lucide-react';
import type { RelayKind } from '../../contract/index.ts';
import type { Band, Link } from './scene.ts';

/** Each kind has a line pattern and an icon as well as a colour. */
export const looks: Record<Link['kind'], { name: string; icon: LucideIcon; className: string; dashes?: string }> = {
  pipe: { name: 'pipe', icon: ArrowRight, className: 'text-pipe' },
  ref: { name: 'ref', icon: Eye, className: 'text-muted', dashes: '1.5 3' },
  subchat: { name: 'subchat', icon: GitFork, className: 'text-subchat', dashes: '6 3' },
  task: { name: 'task', icon: SquareTerminal, className: 'text-ok', dashes: '6 2 1.5 2' },
};

export const relayNames: Record<RelayKind, string> = {
  delegation: 'Delegation',
  report: 'Report',
  message: 'Message',
  prompt: 'Job',
  result: 'Result',
  notice: 'Notice',
};

const BAND_COLOURS = ['text-band-1', 'text-band-2', 'text-band-3', 'text-band-4'];

export const bandColour = ({ place }: Band) => BAND_COLOURS[place % BAND_COLOURS.length];

export const describeLink = ({ kind, from, to }: Link, names: Map<string, string>): string =>
  `${kind} from ${names.get(from)} to ${names.get(to)}`;
