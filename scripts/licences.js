import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const PACKAGE = /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;

/** @param {string} directory */
function noticeOf(directory) {
  const read = (/** @type {string} */ name) => readFileSync(join(directory, name), 'utf8').trim();
  const { name, version, license = 'see below', author, repository } = JSON.parse(read('package.json'));
  const files = readdirSync(directory, { withFileTypes: true }).filter(
    (entry) => entry.isFile() && /^(licen[cs]e|notice|copying)/i.test(entry.name),
  );
  const text = files.map((file) => read(file.name)).join('\n\n');
  const credit = `The package has no licence file. Its author: ${author?.name ?? author ?? 'not named'}.`;
  const source = repository ? `Source: ${repository.url ?? repository}\n` : '';
  return `${name} ${version} (${license})\n${source}\n${text || credit}\n`;
}

/**
 * Plugins that put the licence of every package in a bundle into its LICENCES.txt. `collect` is for the builds of
 * workers, which end before the one that has `write`.
 * @param {string[]} more Packages that are in the bundle without the bundler's knowing.
 * @returns {Record<'collect' | 'write', import('rolldown').Plugin>}
 */
export function licences(...more) {
  const files = new Set(more.map((name) => resolve('node_modules', name)));
  /** @param {unknown} _ @param {import('rolldown').OutputBundle} bundle */
  function note(_, bundle) {
    for (const output of Object.values(bundle)) {
      for (const file of output.type === 'chunk' ? output.moduleIds : []) files.add(file);
    }
  }
  return {
    collect: { name: 'licences', generateBundle: note },
    write: {
      name: 'licences',
      generateBundle(options, bundle) {
        note(options, bundle);
        const directories = new Set([...files].flatMap((file) => PACKAGE.exec(file.replace(/^\0/, ''))?.[0] ?? []));
        const notices = [...new Set([...directories].map(noticeOf))].sort();
        this.emitFile({ type: 'asset', fileName: 'LICENCES.txt', source: notices.join(`\n${'='.repeat(80)}\n`) });
      },
    },
  };
}
