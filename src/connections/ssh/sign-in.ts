import ssh2, { type AnyAuthMethod, type AuthHandlerMiddleware, type ParsedKey } from 'ssh2';
import { type Hop, readIfThere } from './config.ts';

export interface Credentials {
  password?: string;
  passphrase?: string;
}

/** The agent at `socket`, offering only the keys whose public halves are given. */
function agentLimitedTo(socket: string, files: string[]) {
  const wanted = files
    .flatMap((file) => [`${file}.pub`, file])
    .map((file) => ssh2.utils.parseKey(readIfThere(file)))
    .flatMap((key) => (key instanceof Error ? [] : key.getPublicSSH()));
  return new (class extends ssh2.OpenSSHAgent {
    override getIdentities(done: (error: Error | undefined, keys?: ParsedKey[]) => void) {
      super.getIdentities((error, keys) =>
        done(
          error ?? undefined,
          (keys as ParsedKey[] | undefined)?.filter((key) => wanted.some((one) => one.equals(key.getPublicSSH()))),
        ),
      );
    }
  })(socket);
}

/** Tries the agent, then the key files, then the password. `notes` collects what to tell the user if all fail. */
export function signIn(hop: Hop, { password, passphrase }: Credentials) {
  const { user: username, agent, identityFiles } = hop;
  const notes: string[] = [];
  let offered: string[] = [];

  function* methods(): Generator<AnyAuthMethod, void> {
    yield { type: 'none', username };
    // A server that wants a password and then a key offers the key only in the second round.
    for (const tried = new Set<string>(); ; ) {
      const kind = ['publickey', 'password', 'keyboard-interactive'].find(
        (name) => offered.includes(name) && !tried.has(name),
      );
      if (!kind) return;
      tried.add(kind);
      if (kind === 'publickey') yield* keys();
      else if (password === undefined) continue;
      else if (kind === 'password') yield { type: 'password', username, password };
      else yield interactive(password);
      if (kind !== 'publickey' && !notes.includes('the password was refused')) notes.push('the password was refused');
    }
  }

  function* keys(): Generator<AnyAuthMethod, void> {
    if (agent) {
      yield { type: 'agent', username, agent: hop.identitiesOnly ? agentLimitedTo(agent, identityFiles) : agent };
      notes.push('the SSH agent had no key that it accepts');
    }
    for (const file of identityFiles) {
      const text = readIfThere(file);
      if (!offered.includes('publickey')) return;
      if (!text) {
        if (hop.identitiesOnly) notes.push(`${file} is missing`);
        continue;
      }
      const key = ssh2.utils.parseKey(text, passphrase);
      if (key instanceof Error) {
        const locked = /passphrase/i.test(key.message);
        notes.push(
          `${file} ${locked ? `needs ${passphrase ? 'another' : 'its'} passphrase` : 'is no key that Crewdeck can read'}`,
        );
        continue;
      }
      yield { type: 'publickey', username, key };
      notes.push(`${file} was refused`);
    }
  }

  /** The password answers one hidden prompt. Any other question, such as for a one-time code, is left unanswered. */
  function interactive(answer: string): AnyAuthMethod {
    let answered = false;
    return {
      type: 'keyboard-interactive',
      username,
      prompt: (_name, _instructions, _language, prompts, finish) =>
        finish(
          prompts.map(({ echo }) => {
            if (echo || answered) return '';
            answered = true;
            return answer;
          }),
        ),
    };
  }

  const next = methods();
  const handler: AuthHandlerMiddleware = (left, _partial, use) => {
    offered = left ?? offered;
    try {
      use((next.next().value ?? false) as AnyAuthMethod);
    } catch (error) {
      notes.push((error as Error).message);
      use(false as never);
    }
  };
  return {
    handler,
    problem: () =>
      `${hop.knownAs} did not let ${username} in: ${notes.join('; ') || 'there is no key or password to try'}. It accepts ${offered.join(', ')}`,
  };
}
