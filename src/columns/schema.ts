import {
  BINARY,
  BOOLEAN,
  DATE,
  DOUBLE,
  decimal,
  FLOAT,
  type IntType,
  int,
  MAX_PRECISION,
  NULL,
  TEXT,
  type Type,
  type Unit
} from '../types/type.js';

/** Arrow's type ids. They are fixed by the format, so they hold for any copy of the library. */
export const ID = {
  dictionary: -1,
  null: 1,
  int: 2,
  float: 3,
  binary: 4,
  utf8: 5,
  bool: 6,
  decimal: 7,
  date: 8,
  time: 9,
  timestamp: 10,
  interval: 11,
  list: 12,
  struct: 13,
  union: 14,
  fixedBinary: 15,
  fixedList: 16,
  map: 17,
  duration: 18,
  largeBinary: 19,
  largeUtf8: 20,
  largeList: 21,
  binaryView: 23,
  utf8View: 24
} as const;

/** What is read of an apache-arrow `DataType`. Plain JSON of this shape does as well. */
export interface ArrowType {
  typeId: number;
  bitWidth?: number;
  isSigned?: boolean;
  /** Digits of a decimal; for a float, 0, 1 or 2 for half, single or double. */
  precision?: number;
  scale?: number;
  unit?: number;
  timezone?: string | null;
  indices?: ArrowType;
  dictionary?: ArrowType;
  children?: readonly {name: string; type: ArrowType}[] | null;
}

export const UNITS: readonly Unit[] = ['s', 'ms', 'us', 'ns'];

const unsupported = (name: string): Type => ({kind: 'unsupported', reason: `its type is ${name}`});

export function typeOf(arrow: ArrowType): Type {
  const {precision = 0, scale = 0, children} = arrow;
  const unit = UNITS[arrow.unit ?? 0];
  switch (arrow.typeId) {
    case ID.dictionary:
      return typeOf(arrow.dictionary as ArrowType);
    case ID.null:
      return NULL;
    case ID.bool:
      return BOOLEAN;
    case ID.int:
      return int(arrow.bitWidth as IntType['bits'], arrow.isSigned);
    case ID.float:
      return precision === 2 ? DOUBLE : FLOAT;
    case ID.decimal:
      if (precision <= MAX_PRECISION && scale >= 0 && scale <= precision) return decimal(precision, scale);
      return unsupported(`decimal(${precision}, ${scale}), and decimals may have 0 to ${MAX_PRECISION} digits`);
    case ID.utf8:
    case ID.largeUtf8:
    case ID.utf8View:
      return TEXT;
    case ID.binary:
    case ID.largeBinary:
    case ID.fixedBinary:
    case ID.binaryView:
      return BINARY;
    case ID.date:
      return DATE;
    case ID.time:
      return {kind: 'time', unit};
    case ID.duration:
      return {kind: 'duration', unit};
    case ID.timestamp:
      return arrow.timezone ? {kind: 'timestamp', unit, zone: arrow.timezone} : {kind: 'timestamp', unit};
    case ID.list:
    case ID.largeList:
    case ID.fixedList:
      return {kind: 'list', item: typeOf(children?.[0].type as ArrowType)};
    case ID.map:
      return {kind: 'list', item: typeOf(children?.[0].type as ArrowType), isMap: true};
    case ID.struct:
      return {kind: 'struct', fields: (children ?? []).map(({name, type}) => ({name, type: typeOf(type)}))};
    default:
      return unsupported(Object.entries(ID).find(([, id]) => id === arrow.typeId)?.[0] ?? `Arrow type ${arrow.typeId}`);
  }
}
