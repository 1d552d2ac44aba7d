import {daysFromCivil, isoWeekday, yearOf} from './calendar.js';
import {add, type Exact, floorDivide, subtract} from './exact.js';
import {NO_ZONE, SECONDS_PER_DAY, TICKS_PER_SECOND, type Unit} from './type.js';

/** Seconds east of UTC at an instant, which is given in seconds. */
export type ZoneRule = (seconds: number) => number;

/** Seconds east of UTC, for a zone that has no rules: UTC and the likes of `+05:30`. */
export function fixedOffset(zone: string): number | undefined {
  if (zone === NO_ZONE || /^(Etc\/)?(UTC|GMT|Z)$/i.test(zone)) return 0;
  const match = /^([+-])(\d\d)(?::?(\d\d))?(?::(\d\d))?$/.exec(zone);
  if (!match) return undefined;
  const [, sign, hours, minutes = 0, seconds = 0] = match;
  const size = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
  return sign === '-' ? 0 - size : size;
}

const findRule = (zone: string): ZoneRule => {
  const format = new Intl.DateTimeFormat('en-US', {timeZone: zone, timeZoneName: 'longOffset'});
  return seconds => {
    const text = format.format(Math.max(-8e12, Math.min(8e12, seconds)) * 1000);
    return fixedOffset(text.slice(text.indexOf('GMT') + 3)) as number;
  };
};

/** No zone changes its offset twice within this many seconds. */
const WINDOW = 4 * SECONDS_PER_DAY;
const MAX_WINDOWS = 100_000;

/** Asking a rule takes microseconds, so each window of time is asked about once. */
function remembered(rule: ZoneRule): ZoneRule {
  const windows = new Map<number, {before: number; change: number; after: number}>();
  return seconds => {
    const index = Math.floor(seconds / WINDOW);
    let window = windows.get(index);
    if (!window) {
      let start = index * WINDOW;
      let change = start + WINDOW;
      const [before, after] = [rule(start), rule(change)];
      while (before !== after && change - start > 1) {
        const middle = Math.floor((start + change) / 2);
        if (rule(middle) === before) start = middle;
        else change = middle;
      }
      if (windows.size >= MAX_WINDOWS) windows.clear();
      window = {before, change, after};
      windows.set(index, window);
    }
    return seconds < window.change ? window.before : window.after;
  };
}

const rules = new Map<string, ZoneRule>();

export function zoneRule(zone: string): ZoneRule {
  let rule = rules.get(zone);
  if (!rule) {
    const offset = fixedOffset(zone);
    rule = offset === undefined ? remembered(findRule(zone)) : () => offset;
    rules.set(zone, rule);
  }
  return rule;
}

/** The last year that a table of rules lists. It and the 27 before it have every kind of calendar year. */
const LAST_LISTED_YEAR = 2128;

const newYear = (year: number): number => daysFromCivil(year, 1, 1);
const calendarOf = (year: number): number => isoWeekday(newYear(year)) + 7 * (newYear(year + 1) - newYear(year));

/** The same moment in a listed year that has the same calendar, and so the same clock changes. */
function inListedYears(seconds: number): number {
  const year = yearOf(Math.floor(seconds / SECONDS_PER_DAY));
  if (year <= LAST_LISTED_YEAR) return seconds;
  let twin = LAST_LISTED_YEAR;
  while (calendarOf(twin) !== calendarOf(year)) twin--;
  return seconds - (newYear(year) - newYear(twin)) * SECONDS_PER_DAY;
}

/** `offsets[i]` holds until `changes[i]`, and the last offset after the last change. */
function listedRule({changes, offsets}: {changes: number[]; offsets: number[]}): ZoneRule {
  return seconds => {
    const at = inListedYears(Math.min(8e12, seconds));
    return offsets[changes.findLastIndex(change => change <= at) + 1];
  };
}

const adopted = new Set<string>();

/**
 * Uses the kernel's rules for some zones in place of `Intl`'s, which may be older or newer. `json` maps each name to a
 * table, as widget/wheredeck/sources/zone_rules.py writes it.
 */
export function adoptZoneRules(json: string): void {
  if (adopted.has(json)) return;
  adopted.add(json);
  const tables: Record<string, Parameters<typeof listedRule>[0]> = JSON.parse(json);
  for (const [zone, table] of Object.entries(tables)) rules.set(zone, remembered(listedRule(table)));
}

export function isZone(zone: string): boolean {
  try {
    zoneRule(zone);
    return true;
  } catch {
    return false;
  }
}

export function toWallClock(zone: string, unit: Unit): (instant: Exact) => Exact {
  const rule = zoneRule(zone);
  const ticks = TICKS_PER_SECOND[unit];
  return instant => add(instant, rule(Number(floorDivide(instant, ticks))) * ticks);
}

/** As in DuckDB, a time that occurs twice is the later one, and a skipped time keeps the old offset. */
export function toInstant(zone: string, unit: Unit): (wallClock: Exact) => Exact {
  const rule = zoneRule(zone);
  const ticks = TICKS_PER_SECOND[unit];
  return wallClock => {
    const seconds = Number(floorDivide(wallClock, ticks));
    const after = rule(seconds + SECONDS_PER_DAY);
    const offset = rule(seconds - after) === after ? after : rule(seconds - SECONDS_PER_DAY);
    return subtract(wallClock, offset * ticks);
  };
}
