export const wordsFor = (rows: number): number => Math.ceil(rows / 32);

export function bitsIn(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const fours = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((fours + (fours >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

export function countBits(words: Int32Array, start = 0, end = words.length): number {
  let total = 0;
  for (let i = start; i < end; i++) total += bitsIn(words[i]);
  return total;
}

/** Writes the rows whose bits are set in some of the words, and gives their number. */
export function listRows(words: Int32Array, start: number, end: number, rows: Uint32Array): number {
  let next = 0;
  for (let i = start, last = Math.min(end, words.length); i < last; i++) {
    for (let bits = words[i]; bits !== 0; bits &= (bits - 1) | 0)
      rows[next++] = i * 32 + 31 - Math.clz32(bits & ~(bits - 1));
  }
  return next;
}

/** Sets the bit of each listed row. */
export function setRows(words: Int32Array, rows: Uint32Array): void {
  for (let i = 0; i < rows.length; i++) words[rows[i] >>> 5] |= 1 << rows[i];
}

/** Clears every bit from position `end` on. */
export function clearFrom(words: Int32Array, end: number): void {
  if (end & 31) words[end >>> 5] &= ~(-1 << (end & 31));
  words.fill(0, wordsFor(end));
}

/** Which rows are kept: one bit for each, laid out as an Arrow bitmap. Never changed once made. */
export class Selection {
  #count: number | undefined;

  /** Takes `words` over, and clears the bits past `length`. `count` spares counting them. */
  constructor(
    readonly words: Int32Array,
    readonly length: number,
    count?: number
  ) {
    this.#count = count;
    clearFrom(words, length);
  }

  static all(length: number): Selection {
    return new Selection(new Int32Array(wordsFor(length)).fill(-1), length, length);
  }

  get count(): number {
    this.#count ??= countBits(this.words);
    return this.#count;
  }

  has(row: number): boolean {
    return ((this.words[row >>> 5] >>> row) & 1) === 1;
  }

  /** The kept rows, ascending. */
  indices(): Uint32Array {
    const rows = new Uint32Array(this.count);
    listRows(this.words, 0, this.words.length, rows);
    return rows;
  }

  /** The rows that `other` keeps too. */
  and(other: Selection): Selection {
    const words = this.words.slice();
    for (let i = 0; i < words.length; i++) words[i] &= other.words[i];
    return new Selection(words, this.length);
  }

  /** The kept rows whose positions lie in `[start, end)`. */
  within(start: number, end: number): Selection {
    if (start <= 0 && end >= this.length) return this;
    const words = this.words.slice();
    words.fill(0, 0, start >>> 5);
    words[start >>> 5] &= -1 << (start & 31);
    clearFrom(words, Math.min(end, this.length));
    return new Selection(words, this.length);
  }

  /** The position of the kept row that has `rank` kept rows before it, or `length` if there is none. */
  positionOf(rank: number): number {
    let left = rank;
    for (let i = 0; i < this.words.length; i++) {
      const here = bitsIn(this.words[i]);
      if (left < here) {
        let bits = this.words[i];
        for (; left > 0; left--) bits &= bits - 1;
        return i * 32 + 31 - Math.clz32(bits & -bits);
      }
      left -= here;
    }
    return this.length;
  }
}
