/** SQL's names for types, in both directions. */
import {closest, type Span, WhereError} from '../predicate/diagnostics.js';
import * as T from '../types/type.js';

/** Each type with its names, the one that DuckDB prints first. */
const NAMED: readonly [T.Type, string][] = [
  [T.BOOLEAN, 'BOOLEAN,BOOL,LOGICAL'],
  [T.int(8), 'TINYINT,INT1'],
  [T.int(16), 'SMALLINT,INT2,INT16,SHORT'],
  [T.INTEGER, 'INTEGER,INT,INT4,INT32,SIGNED'],
  [T.BIGINT, 'BIGINT,INT8,INT64,LONG'],
  [T.HUGEINT, 'HUGEINT,INT128'],
  [T.int(8, false), 'UTINYINT,UINT8'],
  [T.int(16, false), 'USMALLINT,UINT16'],
  [T.int(32, false), 'UINTEGER,UINT32'],
  [T.int(64, false), 'UBIGINT,UINT64'],
  [T.FLOAT, 'FLOAT,REAL,FLOAT4'],
  [T.DOUBLE, 'DOUBLE,DOUBLE PRECISION,FLOAT8'],
  [T.TEXT, 'VARCHAR,TEXT,STRING,CHAR,CHARACTER VARYING,JSON'],
  [T.BINARY, 'BLOB,BYTEA,BINARY,VARBINARY'],
  [T.DATE, 'DATE'],
  [T.TIME, 'TIME,TIME WITHOUT TIME ZONE'],
  [{kind: 'time', unit: 'ns'}, 'TIME_NS'],
  [T.TIMESTAMP, 'TIMESTAMP,DATETIME,TIMESTAMP_US,TIMESTAMP WITHOUT TIME ZONE'],
  [{kind: 'timestamp', unit: 's'}, 'TIMESTAMP_S'],
  [{kind: 'timestamp', unit: 'ms'}, 'TIMESTAMP_MS'],
  [T.TIMESTAMP_NS, 'TIMESTAMP_NS'],
  [{kind: 'timestamp', unit: 'us', zone: T.NO_ZONE}, 'TIMESTAMPTZ,TIMESTAMP WITH TIME ZONE'],
  [{kind: 'timestamp', unit: 'ns', zone: T.NO_ZONE}, 'TIMESTAMPTZ_NS'],
  [T.INTERVAL, 'INTERVAL'],
  [T.GEOMETRY, 'GEOMETRY']
];

const BY_NAME = new Map(NAMED.flatMap(([type, names]) => names.split(',').map(name => [name, type] as const)));
const BY_TYPE = new Map(NAMED.map(([type, names]) => [T.typeName(type), names.split(',')[0]]));

export const TYPE_NAMES = [...BY_TYPE.values(), 'DECIMAL'];

export function typeFromSql(name: string, span?: Span): T.Type {
  if (name.endsWith('[]')) return {kind: 'list', item: typeFromSql(name.slice(0, -2), span)};
  const sized = /^(?:DECIMAL|NUMERIC|DEC)(?:\((\d+)(?:,(\d+))?\))?$/.exec(name);
  if (sized) {
    const [precision, scale] = sized[1] ? [Number(sized[1]), Number(sized[2] ?? 0)] : [18, 3];
    if (precision >= 1 && precision <= T.MAX_PRECISION && scale <= precision) return T.decimal(precision, scale);
    throw new WhereError(
      'type',
      `A decimal has 1 to ${T.MAX_PRECISION} digits, and no more than that after the point.`,
      span
    );
  }
  const type = BY_NAME.get(name.replace(/(?<=CHAR|VARYING)\(\d+\)$/, ''));
  if (type) return type;
  if (name.startsWith('GEOGRAPHY'))
    throw new WhereError(
      'type',
      'There is no cast to GEOGRAPHY. ST_Distance_Spheroid and its like measure in metres.',
      span
    );
  const near = closest(name, [...BY_NAME.keys(), 'DECIMAL']);
  throw new WhereError('type', `There is no type called ${name}.${near ? ` Did you mean ${near}?` : ''}`, span);
}

export function sqlType(type: T.Type): string {
  switch (type.kind) {
    case 'decimal':
      return `DECIMAL(${type.precision}, ${type.scale})`;
    case 'list':
      return `${sqlType(type.item)}[]`;
    case 'duration':
      return 'BIGINT';
    case 'geography':
      return 'GEOMETRY';
    case 'null':
      return 'INTEGER';
    default:
      return BY_TYPE.get(T.typeName(T.isZoned(type) ? {...type, zone: T.NO_ZONE} : type)) as string;
  }
}
