/** The package's own typings would bring the DOM's into the hub. */
declare module '@xterm/addon-serialize/lib/addon-serialize.mjs' {
  export class SerializeAddon {
    activate(terminal: unknown): void;
    dispose(): void;
    serialize(): string;
  }
}
