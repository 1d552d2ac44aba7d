import {type Exact, exact, powerOfTen} from './exact.js';

export type Unit = 's' | 'ms' | 'us' | 'ns';

export type IntType = {kind: 'int'; bits: 8 | 16 | 32 | 64 | 128; signed: boolean};
export type DecimalType = {kind: 'decimal'; precision: number; scale: number};
/** With no `zone` this is a wall-clock time; with one, an instant. */
export type TimestampType = {kind: 'timestamp'; unit: Unit; zone?: string};
/** Elapsed time. The difference of two timestamps is `inDays`: `day()` sees its whole days. */
export type DurationType = {kind: 'duration'; unit: Unit; inDays?: boolean};

export type SpatialType = {
  /** Geography's edges follow great circles. */
  kind: 'geometry' | 'geography';
  /** The name of its coordinate system, unless that is longitude and latitude or is not stated. */
  crs?: string;
  /** It states that it is in longitude and latitude. */
  isLonLat?: boolean;
  /** What PROJ knows of `crs`. Only a column that comes from Python, or that an explorer converts, has it. */
  system?: CoordinateSystem;
  /** The table names it as the geometry to draw. */
  isPrimary?: boolean;
  /** It is known to hold no single points. */
  hasNoPoints?: boolean;
  /** If it is not one of the table's own: the columns that it was made from, and then any `crs` that was given. */
  madeFrom?: readonly string[];
};

/** As written by widget/wheredeck/geometry/systems.py. Boxes are west, south, east and north, in degrees. */
export interface CoordinateSystem {
  /** What its coordinates are measured in, such as `metre`. */
  unit: string;
  isProjected: boolean;
  /** Where it is meant to be used. */
  area: [number, number, number, number] | null;
  /** A PROJ string, with a longitude and latitude and the x and y that PROJ gives for them, if PROJ was asked. */
  definition: {proj: string; check?: [number, number, number, number]} | null;
}

/** How values are ordered, where that is not their type's usual order. */
export interface Ordering {
  /** The labels of an ordered category, least first. Those that are not text are written as text. */
  categories?: readonly string[];
  /** Why an order comparison is refused, as the end of a sentence. */
  unordered?: string;
  /** How text is compared, if not by its bytes: `uuid`, or DuckDB's collations joined by dots. */
  collation?: string;
}

/** What a value means, however it is stored. */
export type Type = BaseType & Ordering;

type BaseType =
  | {kind: 'null' | 'boolean' | 'text' | 'binary' | 'date' | 'interval'}
  | IntType
  | {kind: 'float'; bits: 32 | 64}
  | DecimalType
  | {kind: 'time'; unit: Unit}
  | TimestampType
  | DurationType
  | SpatialType
  /** A map is a list of structs, each of a key and a value. */
  | {kind: 'list'; item: Type; isMap?: boolean}
  | {kind: 'struct'; fields: readonly Field[]}
  /** Carried through untouched. A clause that names such a column is refused with the reason. */
  | {kind: 'unsupported'; reason: string};

export interface Field {
  name: string;
  type: Type;
}

/** A calendar step, whose length depends on where it starts. */
export interface Interval {
  months: number;
  days: number;
  micros: Exact;
}

/** Integers, decimals (unscaled), dates (days) and times (ticks) are all `Exact`. */
export type Value =
  null | boolean | Exact | string | Uint8Array | Interval | readonly Value[] | {shapes: object; row: number};

/** The zone of an instant that no column has lent one to. It behaves as UTC. */
export const NO_ZONE = '';
/** The zone of an instant that may come from columns in different zones. */
export const MIXED_ZONES = 'several zones';

export const MAX_PRECISION = 38;
/** How deeply the collections of a geometry may nest. */
export const MAX_NESTING = 64;

export const NULL: Type = {kind: 'null'};
export const BOOLEAN: Type = {kind: 'boolean'};
export const TEXT: Type = {kind: 'text'};
export const BINARY: Type = {kind: 'binary'};
export const DATE: Type = {kind: 'date'};
export const INTERVAL: Type = {kind: 'interval'};
export const GEOMETRY: Type = {kind: 'geometry'};
export const FLOAT: Type = {kind: 'float', bits: 32};
export const DOUBLE: Type = {kind: 'float', bits: 64};
export const TIME: Type = {kind: 'time', unit: 'us'};
export const TIMESTAMP: TimestampType = {kind: 'timestamp', unit: 'us'};
export const TIMESTAMP_NS: TimestampType = {kind: 'timestamp', unit: 'ns'};
export const int = (bits: IntType['bits'], signed = true): IntType => ({kind: 'int', bits, signed});
export const INTEGER = int(32);
export const BIGINT = int(64);
export const HUGEINT = int(128);
export const decimal = (precision: number, scale: number): DecimalType => ({kind: 'decimal', precision, scale});

export const TICKS_PER_SECOND: Record<Unit, number> = {s: 1, ms: 1e3, us: 1e6, ns: 1e9};
export const SECONDS_PER_DAY = 86_400;

export function finerUnit(a: Unit, b: Unit): Unit {
  return TICKS_PER_SECOND[a] >= TICKS_PER_SECOND[b] ? a : b;
}

export function isNumeric(type: Type): boolean {
  return type.kind === 'int' || type.kind === 'float' || type.kind === 'decimal';
}

export function isSpatial(type: Type): type is SpatialType {
  return type.kind === 'geometry' || type.kind === 'geography';
}

export function isZoned(type: Type): type is TimestampType & {zone: string} {
  return type.kind === 'timestamp' && type.zone !== undefined;
}

export const hasOwnOrder = (type: Type): boolean => type.categories !== undefined || type.unordered !== undefined;

export function withUsualOrder(type: Type): Type {
  if (type.kind === 'list') return {...type, item: withUsualOrder(type.item)};
  return hasOwnOrder(type) ? {...type, categories: undefined, unordered: undefined} : type;
}

export function scaleOf(type: Type): number {
  return type.kind === 'decimal' ? type.scale : 0;
}

const intRanges = new Map<number, [Exact, Exact]>();

/** The least and greatest value of a type whose values are `Exact`. */
export function rangeOf(type: Type): [Exact, Exact] {
  if (type.kind === 'decimal') {
    const max = BigInt(powerOfTen(type.precision)) - 1n;
    return [exact(-max), exact(max)];
  }
  const {bits, signed} = type.kind === 'int' ? type : type.kind === 'date' ? INTEGER : BIGINT;
  const key = signed ? -bits : bits;
  let range = intRanges.get(key);
  if (!range) {
    const size = 1n << BigInt(signed ? bits - 1 : bits);
    range = [signed ? exact(-size) : 0, exact(size - 1n)];
    intRanges.set(key, range);
  }
  return range;
}

/** A short name for messages and plans. Two types are the same when their names are. */
export function typeName(type: Type): string {
  switch (type.kind) {
    case 'int':
      return `${type.signed ? '' : 'u'}int${type.bits}`;
    case 'float':
      return `float${type.bits}`;
    case 'decimal':
      return `decimal(${type.precision}, ${type.scale})`;
    case 'time':
      return `time[${type.unit}]`;
    case 'duration':
      return `duration[${type.unit}${type.inDays ? ', in days' : ''}]`;
    case 'timestamp':
      return `timestamp[${type.unit}${type.zone === undefined ? '' : `, ${type.zone || 'zoned'}`}]`;
    case 'list':
      if (type.isMap && type.item.kind === 'struct')
        return `map<${type.item.fields.map(field => typeName(field.type)).join(', ')}>`;
      return `list<${typeName(type.item)}>`;
    case 'struct':
      return `struct<${type.fields.map(field => field.name).join(', ')}>`;
    default:
      return type.kind;
  }
}

export function sameType(a: Type, b: Type): boolean {
  return a === b || (a.kind === b.kind && typeName(a) === typeName(b));
}
