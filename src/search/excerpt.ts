import Database from 'better-sqlite3';
import { GAP, TOKENIZER, tokenizable } from './words.ts';

const TOKENS = 20;
const MARK = '\x01';
/** A long text is tried piece by piece, as `snippet` is quadratic in the number of matches. */
const PIECE_CHARS = 4000;
const OVERLAP_CHARS = 500;

/** Cuts the text around the first match. It asks FTS5, so that exactly what the index matches is marked. */
export function createExcerpts(): (text: string, anyTerm: string) => string[] {
  const scratch = new Database(':memory:');
  scratch.exec(`create virtual table piece using fts5(text, ${TOKENIZER})`);
  const add = scratch.prepare<[string]>('insert into piece values (?)');
  const cut = scratch
    .prepare<[string], string>(`select snippet(piece, 0, '${MARK}', '${MARK}', '…', ${TOKENS}) from piece(?)`)
    .pluck();
  const [begin, rollback] = [scratch.prepare('begin'), scratch.prepare('rollback')];

  function tryPiece(piece: string, anyTerm: string): string | undefined {
    begin.run();
    try {
      add.run(tokenizable(piece));
      return cut.get(anyTerm);
    } finally {
      rollback.run();
    }
  }

  return (text, anyTerm) => {
    for (let start = 0; start < text.length; start += PIECE_CHARS) {
      const excerpt = tryPiece(text.slice(start, start + PIECE_CHARS + OVERLAP_CHARS), anyTerm);
      if (excerpt) return excerpt.replaceAll(GAP, '').replace(/\s+/g, ' ').trim().split(MARK);
    }
    return [];
  };
}
