const FAILURES = ['conflict', 'failed', 'unconfirmed', 'pending'];

/** Throws unless a reply shows that work was done. */
export function assertWorked(name: string, reply: unknown) {
  const { status, obstacle } = Object(reply);
  const isEmpty = (value: unknown) => value === '' || (Array.isArray(value) && value.length === 0);
  const parts = reply && typeof reply === 'object' ? Object.values(reply) : [reply];
  if (FAILURES.includes(status) || obstacle || parts.every(isEmpty))
    throw new Error(`${name} did no work: ${JSON.stringify(reply).slice(0, 500)}`);
}

export function assertAllTimed(what: string, all: string[], timed: Set<string>) {
  const missing = all.filter((name) => !timed.has(name));
  if (missing.length > 0) throw new Error(`These ${what} have no timing: ${missing.join(', ')}`);
}
