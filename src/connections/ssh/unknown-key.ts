import { type HostKey, Refusal } from '../../contract/index.ts';

/** The host's key is in no `known_hosts` file. Only the user may `accept` it. */
export class UnknownHostKey extends Refusal {
  constructor(
    connection: string,
    readonly key: HostKey,
    readonly accept: () => void,
  ) {
    super(
      'conflict',
      `The host key of ${key.host} is not confirmed yet. The user confirms it under Workbench, or with \`crewdeck connection trust ${connection}\`.`,
    );
  }
}
