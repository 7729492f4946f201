/** The first use of a locale takes about 13 ms, which the first page should not pay for a small number. */
export const counted = (count: number, noun: string): string =>
  `${count < 1000 ? count : count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
