/** The code of one expression's kernel, which takes two rows at a time, each in a lane of 64 bits. */
import type {Exact} from '../../types/exact.js';
import {rangeOf, type Type} from '../../types/type.js';
import {callHost, f64x2, i64x2} from '../../wasm/doubles.js';
import {type Code, f64, i32, i32x4, times, v128, when, ZEROS} from '../../wasm/instructions.js';
import {type Local, Locals, V128} from '../../wasm/kernel.js';

/** Two rows' values. A number is a double, and a boolean a mask: 0 or -1. Under a NULL there may be anything. */
export interface Slot {
  value: Code;
  /** A mask of the NULLs. Absent where there are never any. */
  missing?: Code;
  /** Nanoseconds since 1970 are too many for a double. If this is given it is 0 to 999, and `value` is microseconds. */
  nanos?: Code;
  /** For an integer, a size that it cannot exceed, which spares checks. */
  most?: number;
}

export const MAX = Number.MAX_SAFE_INTEGER;
/** Added to an integer below 2^51, it leaves that in the double's low bits. */
export const TO_LOW_BITS = 1.5 * 2 ** 52;

/** The address of the constants, and the room that they have. */
export const [NUMBERS, NUMBERS_BYTES] = [0, 1 << 15];

/** A table of remembered answers has this many entries, each a key and its answer. */
export const REMEMBERED = 16_384;

export const isExact = ({kind}: Type): boolean =>
  ['int', 'decimal', 'date', 'time', 'timestamp', 'duration'].includes(kind);

export const inNanos = (type: Type): boolean =>
  (type.kind === 'timestamp' || type.kind === 'duration') && type.unit === 'ns';

export const ONES = v128.not(ZEROS);
export const unless = (mask: Code, other?: Code): Code => (other ? v128.andnot(mask, other) : mask);
/** Each `or` takes its first operand from the stack, so the code does not nest however many there are. */
export const either = (masks: readonly Code[]): Code => [masks[0], masks.slice(1).map(mask => v128.or(mask))];

export class Lanes {
  readonly locals = new Locals();
  readonly numbers: number[] = [];
  /** The functions that the kernel calls back. */
  readonly callbacks: ((value: number) => number)[] = [];
  /** Code for each block, for each 32 rows, and for each two. */
  readonly setup: Code[] = [];
  readonly perWord: Code[] = [];
  readonly body: Code[] = [];
  /** Masks of the rows for which the block must be redone by the operators' own forms. */
  readonly failures: Code[] = [];
  /** The first of the two rows. */
  readonly row = this.locals.add();
  /** Each row's own bit of a word. */
  readonly probe = this.locals.add(V128);
  tables = 0;
  readonly #known = new Map<number, Code>();

  define(vector: Code, where = this.body): Local {
    const local = this.locals.add(V128);
    where.push(local.set(vector));
    return local;
  }

  /** A constant of the clause. It is read from memory, so the kernel stays the same while it is edited. */
  parameter(value: number): Code {
    return this.define(i64x2.load_splat(NUMBERS + 8 * (this.numbers.push(value) - 1), 0), this.setup);
  }

  number(value: number): Code {
    if (!this.#known.has(value)) this.#known.set(value, this.parameter(value));
    return this.#known.get(value) as Code;
  }

  /** A mask of the rows whose bit in the word is clear. */
  isClear(word: Code): Code {
    return this.define(i64x2.eq(v128.and(word, this.probe), ZEROS));
  }

  anyMissing(slots: readonly Pick<Slot, 'missing'>[]): Code | undefined {
    const masks = [...new Set(slots.flatMap(({missing}) => (missing ? [missing] : [])))];
    return masks.length > 1 ? this.define(either(masks)) : masks[0];
  }

  /** The result of integer arithmetic in doubles, which is right if it is a safe integer that fits the type. */
  exact(vector: Code, type: Type, missing?: Code, most = Infinity): Slot {
    const value = this.define(vector);
    const [low, high] = rangeOf(type).map((end: Exact) => Math.max(-MAX, Math.min(MAX, Number(end))));
    if (most > Math.min(-low, high)) {
      const isBeyond =
        low === -high
          ? f64x2.lt(this.number(high), f64x2.abs(value))
          : v128.or(f64x2.lt(value, this.number(low)), f64x2.lt(this.number(high), value));
      this.failures.push(this.define(unless(isBeyond, missing)));
    }
    return {value, missing, most: Math.min(most, Math.max(-low, high))};
  }

  /** Of a safe integer, whose quotient is never rounded up to a whole number. */
  floorDivide(value: Code, by: number, most = Infinity): Code {
    if (by === 1) return value;
    // Multiplying is quicker. With a half added, its two roundings cannot carry a small quotient past a whole number.
    const quotient =
      most < 2 ** 50 ? this.times(f64x2.add(value, this.number(0.5)), 1 / by) : f64x2.div(value, this.number(by));
    return this.define(f64x2.floor(quotient));
  }

  times(value: Code, by: number): Code {
    return f64x2.mul(value, this.number(by));
  }

  modulo(value: Code, by: number, most?: number): Code {
    return this.define(f64x2.sub(value, this.times(this.floorDivide(value, by, most), by)));
  }

  choose(mask: Code, then: Slot, otherwise: Slot): Slot {
    const pick = (a = ZEROS, b = ZEROS): Code => this.define(v128.bitselect(a, b, mask));
    return {
      value: pick(then.value, otherwise.value),
      missing: (then.missing ?? otherwise.missing) && pick(then.missing, otherwise.missing),
      most: Math.max(then.most ?? Infinity, otherwise.most ?? Infinity)
    };
  }

  /**
   * `answer(key)`, which is asked once for each key and then remembered. For a NULL, it is asked about Infinity. A key
   * that is not an integer of 32 bits gives Infinity.
   */
  remembered({value, missing}: Slot, answer: (key: number) => number): Code {
    const {locals} = this;
    const which = this.callbacks.push(key => (key === (key | 0) || key === Infinity ? answer(key) : Infinity)) - 1;
    const table = this.tables++ * REMEMBERED * 16;
    const keys = this.define(missing ? v128.bitselect(this.number(Infinity), value, missing) : value);
    const places = this.define(f64x2.add(keys, this.number(TO_LOW_BITS)));
    const [addresses, entries] = [times(2, () => locals.add()), times(2, () => locals.add(V128))];
    const find = (lane: number): Code => [
      addresses[lane].set(
        i32.add(i32.shl(i32.and(i32x4.extract_lane(places, 2 * lane), REMEMBERED - 1), 4), locals.parameters[1])
      ),
      entries[lane].set(v128.load(table, addresses[lane]))
    ];
    const learn = (lane: number): Code => {
      const [key, entry] = [f64x2.extract_lane(keys, lane), entries[lane]];
      return when(
        f64.ne(f64x2.extract_lane(entry, 0), key),
        entry.set(f64x2.replace_lane(f64x2.replace_lane(entry, 0, key), 1, callHost(which, key))),
        v128.store(table, addresses[lane], entry)
      );
    };
    const column = (word: number): Code => i32x4.shuffle(entries[0], entries[1], [word, word + 1, word + 4, word + 5]);
    this.body.push(times(2, find), when(v128.any_true(f64x2.ne(column(0), keys)), times(2, learn)));
    return this.define(column(2));
  }

  /** `usual`, except in the rows of `mask`, which get `answer(value)`. */
  except(usual: Code, mask: Code, value: Code, answer: (value: number) => number): Code {
    const [which, result] = [this.callbacks.push(answer) - 1, this.define(usual)];
    const rows = this.define(mask);
    const ask = (lane: number): Code =>
      when(
        i32x4.extract_lane(rows, 2 * lane),
        result.set(f64x2.replace_lane(result, lane, callHost(which, f64x2.extract_lane(value, lane))))
      );
    this.body.push(when(v128.any_true(rows), ask(0), ask(1)));
    return result;
  }
}
