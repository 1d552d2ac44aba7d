const scratch = new Float64Array(2);
const bits = new Int32Array(scratch.buffer);

/** Numbers pairs of doubles in the order in which they are first seen. A Map would need a string for each. */
export class PairIndex {
  readonly firsts: number[] = [];
  readonly seconds: number[] = [];
  #slots = new Int32Array(1024).fill(-1);

  indexOf(first: number, second: number): number {
    const slot = this.#slotOf(first, second);
    if (this.#slots[slot] >= 0) return this.#slots[slot];
    const index = this.firsts.push(first) - 1;
    this.seconds.push(second);
    this.#slots[slot] = index;
    if (index * 2 > this.#slots.length) {
      this.#slots = new Int32Array(this.#slots.length * 4).fill(-1);
      for (let i = 0; i <= index; i++) this.#slots[this.#slotOf(this.firsts[i], this.seconds[i])] = i;
    }
    return index;
  }

  #slotOf(first: number, second: number): number {
    // Adding 0 makes -0 the same as 0.
    scratch[0] = first + 0;
    scratch[1] = second + 0;
    let hash = 0;
    for (let i = 0; i < 4; i++) {
      hash = Math.imul(hash ^ bits[i], 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    const slots = this.#slots;
    const mask = slots.length - 1;
    let slot = hash & mask;
    while (slots[slot] >= 0 && (this.firsts[slots[slot]] !== first || this.seconds[slots[slot]] !== second))
      slot = (slot + 1) & mask;
    return slot;
  }
}
