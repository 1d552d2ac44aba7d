/** The source of one generated loop. No user text enters it: values go in by reference. */
import type {Exact} from '../types/exact.js';
import {rangeOf, type Type} from '../types/type.js';

/** A row's value, as expressions in the loop. Booleans are 0 or 1. Under a NULL there may be anything. */
export interface Slot {
  value: string;
  /** 1 for NULL and otherwise 0. Absent where it is never NULL. */
  missing?: string;
  /** Nanoseconds since 1970 are too many for a double. If this is given it is 0 to 999, and `value` is microseconds. */
  nanos?: string;
}

export const MAX = Number.MAX_SAFE_INTEGER;

export const isExact = ({kind}: Type): boolean =>
  ['int', 'decimal', 'date', 'time', 'timestamp', 'duration'].includes(kind);

export const inNanos = (type: Type): boolean =>
  (type.kind === 'timestamp' || type.kind === 'duration') && type.unit === 'ns';

export function anyMissing(slots: readonly Slot[]): string | undefined {
  const flags = [...new Set(slots.flatMap(slot => slot.missing ?? []))];
  return flags.length > 1 ? `(${flags.join(' | ')})` : flags[0];
}

export class Code {
  readonly references: unknown[] = [];
  readonly numbers: number[] = [];
  /** Statements for each block, for each 32 rows (word `w`), and for each row (`i`). */
  readonly setup: string[] = [];
  readonly perWord: string[] = [];
  readonly body: string[] = [];
  /** How many tables of remembered answers have been asked for. */
  tables = 0;
  #next = 0;

  name(): string {
    return `v${this.#next++}`;
  }

  define(expression: string, where = this.body): string {
    const name = this.name();
    where.push(`const ${name} = ${expression};`);
    return name;
  }

  refer(value: unknown): string {
    return this.define(`references[${this.references.push(value) - 1}]`, this.setup);
  }

  number(value: number): string {
    return this.define(`numbers[${this.numbers.push(value) - 1}]`, this.setup);
  }

  /** The loop returns false, so that the block is redone exactly, if a row that is not NULL fails the condition. */
  require(condition: string, missing?: string): void {
    this.body.push(`if (!(${condition})${missing ? ` && ${missing} === 0` : ''}) return false;`);
  }

  /** The result of integer arithmetic in doubles, which is right if it is a safe integer that fits the type. */
  exact(expression: string, type: Type, missing?: string): Slot {
    const value = this.define(expression);
    const [low, high] = rangeOf(type).map((end: Exact) => Math.max(-MAX, Math.min(MAX, Number(end))));
    this.require(
      low === -high ? `Math.abs(${value}) <= ${high}` : `${value} >= ${low} && ${value} <= ${high}`,
      missing
    );
    return {value, missing};
  }

  /** `then` where `condition` is 1 and `otherwise` where it is 0, without a branch to mispredict. */
  choose(condition: string, then: Slot, otherwise: Slot, type: Type): Slot {
    const bit = (a = '0', b = '0'): string => this.define(`(${condition} & ${a}) | ((${condition} ^ 1) & ${b})`);
    const missing = (then.missing ?? otherwise.missing) && bit(then.missing, otherwise.missing);
    if (type.kind === 'boolean') return {value: bit(then.value, otherwise.value), missing};
    const pair = this.refer(new Float64Array(2));
    this.body.push(`${pair}[0] = ${otherwise.value}; ${pair}[1] = ${then.value};`);
    return {value: this.define(`${pair}[${condition}]`), missing};
  }
}
