import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { World } from './world.ts';

/** Writes a self-signed certificate for a host name, and its key. */
export function certify({ base, env }: World, name: string) {
  const [tlsCert, tlsKey] = ['crt', 'key'].map((ending) => join(base, `${name}.${ending}`));
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=test'.split(' ');
  const more = ['-addext', `subjectAltName=DNS:${name}`, '-out', tlsCert, '-keyout', tlsKey];
  // Temporal's client takes no certificate from a server that could also sign others.
  const leaf = ['-addext', 'basicConstraints=critical,CA:FALSE'];
  execFileSync('openssl', [...request, ...leaf, ...more], { env, stdio: 'pipe' });
  return { tlsCert, tlsKey };
}
