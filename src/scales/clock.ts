import {isZoned, type Type} from '../types/type.js';
import {isZone, toInstant, toWallClock} from '../types/zones.js';

export const isMoment = (type: Type): boolean => ['date', 'time', 'timestamp'].includes(type.kind);

export const zoneOf = (type: Type): string | undefined =>
  isZoned(type) ? (type.zone && isZone(type.zone) ? type.zone : 'UTC') : undefined;

function shift(convert: typeof toInstant, ms: number, type: Type): number {
  const zone = zoneOf(type);
  const whole = Math.floor(ms);
  return zone && Math.abs(ms) < 8e15 ? Number(convert(zone, 'ms')(whole)) + (ms - whole) : ms;
}

/** A value as drawn, to what a clock in the column's zone reads. Other types' values stay as they are. */
export const wallClock = (drawn: number, type: Type): number => shift(toWallClock, drawn, type);

export const instant = (wall: number, type: Type): number => shift(toInstant, wall, type);
