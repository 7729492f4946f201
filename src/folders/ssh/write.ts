import { dirname } from 'node:path';
import type { Stats } from 'ssh2';
import { quoted } from '../../text/index.ts';
import { type Content, draftOf, isLink } from '../host.ts';
import type { Sftp } from './sftp.ts';

/** Puts its input in place only if all of it came. A link that drops closes the input, and the draft is removed. */
export function writeScript(path: string, { mode, data }: Content): string {
  const fill = isLink(mode)
    ? `ln -s -- ${quoted(data.toString())} "$d"`
    : // The copy hands on the owner, where the account may.
      `{ [ -h "$p" ] || [ ! -f "$p" ] || { cp -p "$p" "$d" && chmod 600 "$d" || rm -f "$d"; } 2>/dev/null; } && (umask 077; cat >"$d") && [ $(wc -c <"$d") -eq ${data.length} ] && chmod ${(mode & 0o7777).toString(8)} "$d"`;
  // `mv` would put the draft inside a directory, even through a link.
  const clear = `{ [ ! -d "$p" ] || rm -f "$p"; }`;
  return `p=${quoted(path)} d=${quoted(draftOf(path))}; mkdir -p ${quoted(dirname(path))} && rm -f "$d" && ${fill} && ${clear} && mv -f "$d" "$p" || { rm -f "$d"; exit 1; }`;
}

/**
 * Writes a plain file without starting a process on the host, in four round trips where the script takes one. It does
 * only the usual case, and rejects where the directory is missing, the owner cannot be handed on or the server is not
 * OpenSSH's. The file is then as it was, and the script clears the draft away.
 */
export function writeBySftp(sftp: Sftp, path: string, { mode, data }: Content): Promise<void> {
  const draft = draftOf(path);
  return sftp.inSession(path, async (ask) => {
    const [old, handle] = await Promise.all([
      ask<Stats>((own, done) => own.lstat(path, done)).catch(() => undefined),
      ask<Buffer>((own, done) => own.open(draft, 'wx', 0o600, done)),
    ]);
    try {
      await Promise.all([
        ask((own, done) => own.write(handle, data, 0, data.length, 0, (error) => done(error))),
        old?.isFile() && ask((own, done) => own.fchown(handle, old.uid, old.gid, done)),
      ]);
    } catch (error) {
      await ask((own, done) => own.close(handle, done));
      throw error;
    }
    // A write or a new owner would take the set-id bits away again.
    await Promise.all([
      ask((own, done) => own.fchmod(handle, mode & 0o7777, done)),
      ask((own, done) => own.close(handle, done)),
    ]);
    await ask((own, done) => own.ext_openssh_rename(draft, path, done));
  });
}
