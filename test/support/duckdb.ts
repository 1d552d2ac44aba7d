import {DuckDBInstance} from '@duckdb/node-api';
import {DataType, Type} from 'apache-arrow';

const quote = text => `'${text.replaceAll("'", "''")}'`;
const name = text => `"${text.replaceAll('"', '""')}"`;
const PER_SECOND = [1n, 1000n, 10n ** 6n, 10n ** 9n];

function sqlType(type) {
  if (DataType.isDictionary(type)) return sqlType(type.dictionary);
  if (DataType.isInt(type)) {
    return (type.isSigned ? '' : 'U') + {8: 'TINYINT', 16: 'SMALLINT', 32: 'INTEGER', 64: 'BIGINT'}[type.bitWidth];
  }
  if (DataType.isFloat(type)) return type.precision === 2 ? 'DOUBLE' : 'FLOAT';
  if (DataType.isDecimal(type)) return `DECIMAL(${type.precision}, ${type.scale})`;
  if (DataType.isTimestamp(type)) {
    if (type.timezone) return type.unit === 3 ? 'TIMESTAMPTZ_NS' : 'TIMESTAMPTZ';
    return ['TIMESTAMP_S', 'TIMESTAMP_MS', 'TIMESTAMP', 'TIMESTAMP_NS'][type.unit];
  }
  if (DataType.isList(type)) return `${sqlType(type.valueType)}[]`;
  if (DataType.isMap(type)) return `MAP(${sqlType(type.keyType)}, ${sqlType(type.valueType)})`;
  if (DataType.isStruct(type)) return `STRUCT(${type.children.map(f => `${name(f.name)} ${sqlType(f.type)}`)})`;
  if (DataType.isTime(type)) return type.unit === 3 ? 'TIME_NS' : 'TIME';
  const plain = {[Type.Bool]: 'BOOLEAN', [Type.Date]: 'DATE', [Type.Duration]: 'INTERVAL', [Type.Null]: 'INTEGER'};
  return plain[type.typeId] ?? 'VARCHAR';
}

/** Written from the raw buffers with none of our own code, so that the judge is independent. */
function literal(vector, row) {
  const {type} = vector;
  const value = DataType.isTimestamp(type) ? vector.isValid(row) || null : vector.get(row);
  if (value === null) return 'NULL';
  const raw = () => vector.slice(row, row + 1).data.find(chunk => chunk.length > 0).values;
  const nanos = () => (BigInt(raw()[0]) * 10n ** 9n) / PER_SECOND[type.unit];
  if (DataType.isDecimal(type)) {
    const unscaled = BigInt.asIntN(
      128,
      [...raw()].slice(0, 4).reduceRight((sum, word) => (sum << 32n) + BigInt(word), 0n)
    );
    const digits = String(unscaled < 0 ? -unscaled : unscaled).padStart(type.scale + 1, '0');
    const point = digits.length - type.scale;
    return quote(`${unscaled < 0 ? '-' : ''}${digits.slice(0, point)}.${digits.slice(point)}`);
  }
  if (DataType.isTimestamp(type) || DataType.isTime(type)) {
    const moment = type.unit === 3 ? `make_timestamp_ns(${nanos()})` : `make_timestamp(${nanos() / 1000n})`;
    return type.timezone ? `timezone('UTC', ${moment})` : moment;
  }
  if (DataType.isDuration(type)) return `to_microseconds(${nanos() / 1000n})`;
  if (DataType.isDate(type)) return `DATE '1970-01-01' + ${Math.floor(value / 86_400_000)}`;
  if (DataType.isList(type)) return `[${Array.from(value, (_, i) => cell(value, i))}]`;
  if (DataType.isMap(type))
    return `MAP {${[...value].map(([key, text]) => `${quote(key)}: ${text === null ? 'NULL' : quote(text)}`)}}`;
  if (DataType.isStruct(type)) return `row(${type.children.map((_, i) => cell(vector.getChildAt(i), row))})`;
  return quote(Object.is(value, -0) ? '-0.0' : String(value));
}

const cell = (vector, row) => `CAST(${literal(vector, row)} AS ${sqlType(vector.type)})`;

/** DuckDB on a native copy of the table, in the time zone of the table's zoned columns. */
export async function judge(table) {
  const instance = await DuckDBInstance.create(':memory:', {threads: '1', autoinstall_known_extensions: 'false'});
  const connection = await instance.connect();
  const {fields} = table.schema;
  const zone = fields.find(field => field.type.timezone)?.type.timezone ?? 'UTC';
  await connection.run(`CREATE TABLE t (${fields.map(field => `${name(field.name)} ${sqlType(field.type)}`)})`);
  const vectors = fields.map((_, i) => table.getChildAt(i));
  const rows = Array.from({length: table.numRows}, (_, row) => `(${vectors.map(vector => cell(vector, row))})`);
  if (rows.length > 0) await connection.run(`INSERT INTO t VALUES ${rows}`);
  return {
    async rows(where, sessionZone = zone) {
      const asTyped = sessionZone === zone;
      if (asTyped && /ts_ns/.test(where) && /INTERVAL|zoned/.test(where))
        throw new Error('DuckDB drops nanoseconds here.');
      // Its rewriter turns date_trunc('hour', a_date) >= t into a test of whole days. Printed SQL must survive it.
      const rewriter = /date_trunc/.test(where) ? ',expression_rewriter' : '';
      // From its statistics it may answer `abs(x) IS NULL` without meeting the row that overflows.
      await connection.run(`SET disabled_optimizers = '${asTyped ? `statistics_propagation${rewriter}` : ''}'`);
      const sql = `SELECT rowid, CAST((${where}\n) AS BOOLEAN) FROM t ORDER BY rowid`;
      const result = await connection.runAndReadAll(`SET TimeZone = ${quote(sessionZone)}; ${sql}`);
      return result.getRows().flatMap(([row, kept]) => (kept ? [Number(row)] : []));
    },
    close() {
      connection.closeSync();
      instance.closeSync();
    }
  };
}
