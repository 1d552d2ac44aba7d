/** The proleptic Gregorian calendar on days since 1970, in integers alone: `Date` is too slow for a scan. */

export const DAY_NAMES = 'Monday Tuesday Wednesday Thursday Friday Saturday Sunday'.split(' ');
export const MONTH_NAMES =
  'January February March April May June July August September October November December'.split(' ');

const DAYS_PER_ERA = 146_097;
/** Years are counted from March here, which puts the leap day last. */
const DAYS_FROM_MARCH_OF_YEAR_0 = 719_468;

export function daysFromCivil(year: number, month: number, day: number): number {
  const y = month <= 2 ? year - 1 : year;
  const leapDays = Math.floor(y / 4) - Math.floor(y / 100) + Math.floor(y / 400);
  const dayOfYear = Math.floor((153 * ((month + 9) % 12) + 2) / 5) + day - 1;
  return y * 365 + leapDays + dayOfYear - DAYS_FROM_MARCH_OF_YEAR_0;
}

/** Months since January of year 0. */
export function monthIndex(days: number): number {
  const shifted = days + DAYS_FROM_MARCH_OF_YEAR_0;
  const era = Math.floor(shifted / DAYS_PER_ERA);
  const day = (shifted - era * DAYS_PER_ERA) | 0;
  const year = ((day - ((day / 1460) | 0) + ((day / 36_524) | 0) - ((day / 146_096) | 0)) / 365) | 0;
  const dayOfYear = day - (365 * year + (year >> 2) - ((year / 100) | 0));
  return (era * 400 + year) * 12 + (((5 * dayOfYear + 2) / 153) | 0) + 2;
}

export function firstOfMonth(index: number): number {
  const year = Math.floor(index / 12);
  return daysFromCivil(year, index - year * 12 + 1, 1);
}

export function yearOf(days: number): number {
  return Math.floor(monthIndex(days) / 12);
}

export function monthOf(days: number): number {
  const index = monthIndex(days);
  return index - Math.floor(index / 12) * 12 + 1;
}

export function dayOf(days: number): number {
  return days - firstOfMonth(monthIndex(days)) + 1;
}

export function dayOfYear(days: number): number {
  return days - daysFromCivil(yearOf(days), 1, 1) + 1;
}

/** Monday is 1 and Sunday 7. */
export function isoWeekday(days: number): number {
  return days + 4 - Math.floor((days + 3) / 7) * 7;
}

/** The year that the ISO week belongs to. */
export function isoYear(days: number): number {
  return yearOf(days + 4 - isoWeekday(days));
}

export function lastOfMonth(days: number): number {
  return firstOfMonth(monthIndex(days) + 1) - 1;
}

/** Null if there is no such date, or its days do not fit 32 bits. */
export function dateOf(year: number, month: number, day: number): number | null {
  const days = daysFromCivil(year, month, day);
  const exists = month >= 1 && month <= 12 && day >= 1 && days < firstOfMonth(year * 12 + month);
  return exists && Math.abs(days) < 2 ** 31 - 1 ? days : null;
}

export function isoWeek(days: number): number {
  const thursday = days + 4 - isoWeekday(days);
  return Math.ceil(dayOfYear(thursday) / 7);
}

/** The 31st becomes the last day of a shorter month. */
export function addMonths(days: number, months: number): number {
  const target = monthIndex(days) + months;
  return Math.min(firstOfMonth(target) + dayOf(days), firstOfMonth(target + 1)) - 1;
}
