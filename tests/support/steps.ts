/** A step that keeps a turn running until it is stopped. */
export const forever = { waitMs: 3_600_000 };

/** A command that keeps a turn running, and holding its slot, until the file `name` exists in its folder. */
export const untilFile = (name: string) => ({ run: `until [ -e ${name} ]; do sleep 0.02; done` });
