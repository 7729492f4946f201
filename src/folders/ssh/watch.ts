import { setTimeout as sleep } from 'node:timers/promises';
import { quoted } from '../../text/index.ts';
import type { Host } from '../host.ts';

const EVERY_MS = 2000;
/** Watches that begin this close together start one script. */
const GATHER_MS = 50;
const LOOKING = 'looking';

/** Ends once a listing differs from the first. GNU's and BSD's `ls` name the option for an exact time differently. */
const scriptFor = (directories: string[]) => `
ls -d --full-time / >/dev/null 2>&1 && exact=--full-time || exact=-T
look() { ls -lAni $exact ${directories.map((directory) => quoted(`${directory}/`)).join(' ')} 2>&1; }
first=$(look); echo ${LOOKING}
while sleep ${EVERY_MS / 1000} && [ "$(look)" = "$first" ]; do :; done`;

interface Watch {
  directory: string;
  since: number;
  onChange(): void;
}

/**
 * Stands in for a watch, which SFTP lacks. One script on the host looks at all of the directories, so the hub and the
 * link rest until something changes, and then every watch is told. `lastChange` is of a directory or its entries.
 */
export function createWatch(shell: Host['shell'], lastChange: (directory: string) => Promise<number>): Host['watch'] {
  const watches = new Set<Watch>();
  const scripts = new Set<AbortController>();
  let fresh: Watch[] = [];

  function stop(some: Iterable<AbortController>): void {
    for (const script of [...some]) if (scripts.delete(script)) script.abort();
  }

  function tell(): void {
    stop(scripts);
    for (const watch of [...watches]) if (watches.delete(watch)) watch.onChange();
  }

  function start(): void {
    const [added, older, script] = [fresh.filter((watch) => watches.has(watch)), [...scripts], new AbortController()];
    fresh = [];
    if (added.length === 0) return;
    const { signal } = script;
    const rest = (ms: number) => sleep(ms, undefined, { ref: false });
    // Not at once, so that neither a busy directory nor a host that is down is asked without pause.
    const tellSoon = () => rest(EVERY_MS).then(() => signal.aborted || tell());

    /** What changed before the first listing is found by its time, or by the script that this one takes over from. */
    async function takeOver(): Promise<void> {
      const missed = added.map(async ({ directory, since }) => (await lastChange(directory)) >= since);
      if ((await Promise.all(missed).catch(() => [true])).includes(true)) await tellSoon();
      else await rest(2 * EVERY_MS).then(() => signal.aborted || stop(older));
    }

    scripts.add(script);
    const directories = [...new Set([...watches].map(({ directory }) => directory))];
    shell(scriptFor(directories), {
      cwd: '/',
      launcher: [],
      signal,
      onOutput: (text) => text.includes(LOOKING) && takeOver(),
    }).then((code) => (code === 0 ? tell() : tellSoon()), tellSoon);
  }

  return (directory, onChange) => {
    const watch = { directory, onChange, since: Date.now() };
    watches.add(watch);
    if (fresh.push(watch) === 1) setTimeout(start, GATHER_MS).unref();
    return () => {
      watches.delete(watch);
      if (watches.size === 0) stop(scripts);
    };
  };
}
