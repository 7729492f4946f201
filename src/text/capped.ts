import { limits } from '../contract/index.ts';

/** Keeps the start and the end of a text of any length, in bounded memory. */
export class CappedText {
  private head = '';
  private tail = '';
  private length = 0;

  constructor(
    text = '',
    private readonly half = limits.toolTextChars / 2,
  ) {
    this.append(text);
  }

  append(text: string): void {
    const room = this.half - this.head.length;
    this.head += text.slice(0, room);
    this.tail = (this.tail + text.slice(Math.max(room, text.length - this.half))).slice(-this.half);
    this.length += text.length;
  }

  toString(): string {
    const omitted = this.length - this.head.length - this.tail.length;
    return omitted ? `${this.head}\n[… ${omitted} characters left out …]\n${this.tail}` : this.head + this.tail;
  }
}
