/** Dates and times as the whole numbers that they are stored as, and back. */
import type {Exact} from '../types/exact.js';
import * as T from '../types/type.js';
import type {Bound} from './bound.js';
import {cast} from './cast.js';
import type {Site} from './operator.js';
import {inUtc} from './time-arithmetic.js';

const EPOCH = "DATE '1970-01-01'";
/** DuckDB's timestamps run from the year 290309 BC to 294247. */
export const [FIRST_MICROS, LAST_MICROS] = [-9223372022400000000n, 2n ** 63n - 2n];

export const isTemporal = (type: T.Type): boolean => type.kind === 'date' || 'unit' in type;

export function ticksOf(given: Bound, site: Site): Bound {
  const node = inUtc(given);
  const {type} = node;
  const sql = (x: string): string => {
    if (!('unit' in type)) return `(${x} - ${EPOCH})`;
    return type.kind === 'duration' ? x : type.unit === 's' ? `(epoch_ms(${x}) // 1000)` : `epoch_${type.unit}(${x})`;
  };
  return site.make({type: T.BIGINT, args: [node], compile: () => x => x, sql}, 'ticks');
}

/** A wall-clock time from microseconds since 1970. */
export function timestampAt(micros: Bound, site: Site): Bound {
  return site.make(
    {
      type: T.TIMESTAMP,
      args: [cast(micros, T.BIGINT)],
      fails: true,
      repeats: 2,
      compile: () => (x: Exact) => (x >= FIRST_MICROS && x <= LAST_MICROS ? x : null),
      sql: x => `CASE WHEN ${x} BETWEEN ${FIRST_MICROS} AND ${LAST_MICROS} THEN make_timestamp(${x}) END`
    },
    'make_timestamp micros'
  );
}
