import { Refusal } from '../contract/index.ts';

/** A refusal that passes by itself, when a turn ends or the user's git command does. */
export class Busy extends Refusal {
  constructor(message: string) {
    super('conflict', message);
  }
}
