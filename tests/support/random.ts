/** A seeded source of choices (xorshift32). */
export function seeded(seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  /** A whole number below `bound`. */
  function below(bound: number) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return Math.floor(((state >>> 0) / 2 ** 32) * bound);
  }
  return {
    below,
    oneIn: (times: number) => below(times) === 0,
    pick: <T>(choices: readonly T[]) => choices[below(choices.length)],
  };
}

export type Random = ReturnType<typeof seeded>;
