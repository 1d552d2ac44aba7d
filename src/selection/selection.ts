export const wordsFor = (rows: number): number => Math.ceil(rows / 32);

export function countBits(words: Int32Array, start = 0, end = words.length): number {
  let total = 0;
  for (let i = start; i < end; i++) {
    let bits = words[i];
    bits = (bits - ((bits >>> 1) & 0x55555555)) | 0;
    bits = (bits & 0x33333333) + ((bits >>> 2) & 0x33333333);
    total += Math.imul((bits + (bits >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
  }
  return total;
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
    const {words} = this;
    const rows = new Uint32Array(this.count);
    let next = 0;
    for (let i = 0; i < words.length; i++) {
      for (let bits = words[i]; bits !== 0; bits &= bits - 1) rows[next++] = i * 32 + 31 - Math.clz32(bits & -bits);
    }
    return rows;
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
      const here = countBits(this.words, i, i + 1);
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
