import { type Command, Option } from 'commander';
import { type Hit, type HitKind, hitKinds } from '../../contract/index.ts';
import { onHub, wholeNumber } from '../action.ts';
import { indent } from '../output.ts';

const describe = (hit: Hit) =>
  `${hit.kind} ${hit.id}${hit.kind === 'transcript' ? ` item ${hit.n}` : ''}  ${hit.title} (${hit.within})\n${indent(hit.excerpt.join(''))}`.trimEnd();

export function addSearchCommand(program: Command): void {
  program
    .command('search <words...>')
    .description('search session titles, cards, notes, reports and transcripts')
    .addOption(new Option('--kind <kind>', 'only this kind').choices(hitKinds))
    .option('--limit <number>', 'the most hits of each kind (default: 10)', wholeNumber)
    // As in `crewdeck search rm -rf`.
    .allowUnknownOption()
    .action(
      onHub(async (call, { kind, limit }: { kind?: HitKind; limit?: number }, words: string[]) => {
        const hits = await call('search.query', { query: words.join(' '), kind, limit });
        return [hits, hits.map(describe).join('\n') || 'Nothing found.'];
      }),
    );
}
