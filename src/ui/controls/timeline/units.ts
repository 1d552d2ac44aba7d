/** Calendar units on an axis of wall-clock milliseconds, where every day is as long as any other. */
import {addMonths, firstOfMonth, monthIndex} from '../../../types/calendar.js';

export interface Unit {
  name: string;
  /** Its length, or its mean length if it is made of months. */
  ms: number;
  months?: number;
}

export const DAY_MS = 86_400_000;
const WEEK_MS = 7 * DAY_MS;
const MONTH_MS = (365.2425 / 12) * DAY_MS;

const multiples = (name: string, counts: number[], ms: number, months?: number): Unit[] =>
  counts.map(count => ({
    name: count === 1 ? name : `${count} ${name}s`,
    ms: count * ms,
    months: months && count * months
  }));

/** From the shortest. */
export const UNITS: readonly Unit[] = [
  ...multiples('millisecond', [1, 5, 10, 50, 100, 500], 1),
  ...multiples('second', [1, 5, 15, 30], 1000),
  ...multiples('minute', [1, 5, 15, 30], 60_000),
  ...multiples('hour', [1, 3, 6], 3_600_000),
  ...multiples('day', [1], DAY_MS),
  ...multiples('week', [1], WEEK_MS),
  ...multiples('month', [1], MONTH_MS, 1),
  ...multiples('quarter', [1], 3 * MONTH_MS, 3),
  ...multiples('year', [1, 5, 10, 50, 100, 500], 12 * MONTH_MS, 12)
];

/** Weeks start on a Monday, and 1970 began four days before one. */
const originOf = ({ms}: Unit): number => (ms === WEEK_MS ? 4 * DAY_MS : 0);

/** The number of the unit that holds a place. */
export const indexAt = (place: number, unit: Unit): number =>
  Math.floor(unit.months ? monthIndex(Math.floor(place / DAY_MS)) / unit.months : (place - originOf(unit)) / unit.ms);

export const startOf = (index: number, unit: Unit): number =>
  unit.months ? firstOfMonth(index * unit.months) * DAY_MS : index * unit.ms + originOf(unit);

/** The number of the first unit that starts at or after a place. */
export function indexFrom(place: number, unit: Unit): number {
  const index = indexAt(place, unit);
  return startOf(index, unit) < place ? index + 1 : index;
}

export const nearestIndex = (place: number, unit: Unit): number => indexAt(place + unit.ms / 2, unit);

/** The same time of day, and for months the same day of the month, `count` units later. */
export function later(place: number, count: number, {ms, months}: Unit): number {
  if (!months) return place + count * ms;
  const day = Math.floor(place / DAY_MS);
  return place + (addMonths(day, count * months) - day) * DAY_MS;
}
