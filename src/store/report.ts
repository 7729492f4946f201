/** Logs a fault that no caller is there to receive. */
export function reportFault(error: unknown): void {
  console.error(`${new Date().toISOString()} crewdeck:`, error instanceof Error ? error.stack : String(error));
}
