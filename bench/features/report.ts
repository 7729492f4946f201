import { figure } from '../measure.ts';
import type { Timing } from './timer.ts';

export type Result = Timing & { way: string; size: string };

const SLOWEST = 10;

const line = (cells: (string | number | undefined)[]) =>
  `| ${cells.map((cell) => (typeof cell === 'number' ? figure(cell) : (cell ?? ''))).join(' | ')} |`;

const heading = (...names: string[]) => `\n${line(names)}\n${line(names.map(() => '---'))}`;

export const ROWS_HEADING = heading(
  ...['interface', 'scene', 'feature', 'what', 'ms', 'hub CPU, ms', 'hub peak, MiB', 'added, MiB', 'reply, kB'],
);

export const rowOf = ({ way, size, feature, name, ms, cpuMs, peakMiB, addedMiB, replyKB }: Result) =>
  line([way, size, feature, name, ms, cpuMs, peakMiB, addedMiB, replyKB]);

/** The two tables of the manual. */
export function summarize(results: Result[]): string {
  const distinct = (key: keyof Result, among = results) => [...new Set(among.map((result) => String(result[key])))];
  const [ways, sizes] = [distinct('way'), distinct('size')];
  function cell(among: Result[]) {
    const slowest = (size: string) => Math.max(...among.filter((one) => one.size === size).map(({ ms }) => ms));
    const count = among.filter(({ size }) => size === sizes[0]).length;
    return count > 0 ? `${count}: ${sizes.map(slowest).map(figure).join(' / ')}` : '';
  }
  const byFeature = distinct('feature')
    .sort()
    .map((feature) =>
      line([feature, ...ways.map((way) => cell(results.filter((one) => one.feature === feature && one.way === way)))]),
    );
  const twin = ({ way, feature, name }: Result, size: string) =>
    results.find((one) => one.way === way && one.feature === feature && one.name === name && one.size === size);
  // A command would only repeat its operation's row.
  const slowest = results
    .filter(({ size, way }) => size === sizes.at(-1) && (way !== 'CLI' || ways.length === 1))
    .sort((a, b) => b.ms - a.ms)
    .slice(0, SLOWEST)
    .map((one) =>
      line([
        `${one.way}, ${one.feature}: ${one.name}`,
        ...sizes.map((size) => twin(one, size)?.ms),
        one.peakMiB,
        one.addedMiB,
      ]),
    );
  return [
    heading('feature', ...ways),
    ...byFeature,
    heading('slowest', ...sizes.map((size) => `${size}, ms`), 'hub peak, MiB', 'of it added'),
    ...slowest,
  ].join('\n');
}
