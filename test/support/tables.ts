import * as arrow from 'apache-arrow';

const bitmap = flags => {
  const bytes = new Uint8Array(Math.ceil(flags.length / 64) * 8);
  for (const [i, flag] of flags.entries()) bytes[i >> 3] |= Number(flag) << (i & 7);
  return bytes;
};

/** A chunk of raw values: unscaled for decimals, ticks for times. Arrow's own builders would round them. */
export function chunkOf(type, values) {
  const {isDecimal, isTimestamp, isTime, isDuration, isDate} = arrow.DataType;
  if (![isDecimal, isTimestamp, isTime, isDuration, isDate].some(is => is(type))) {
    return arrow.vectorFromArray(values, type).data[0];
  }
  const filled = values.map(value => BigInt(value ?? 77));
  const data = isDecimal(type)
    ? new Uint32Array(BigInt64Array.from(filled.flatMap(value => [value, value >> 64n])).buffer)
    : type.ArrayType.from(filled, type.ArrayType === Int32Array ? Number : BigInt);
  return arrow.makeData({type, length: values.length, data, nullBitmap: bitmap(values.map(value => value !== null))});
}

/** One batch for each list of chunks. */
export function tableOfChunks(names, batches) {
  const fields = names.map((name, i) => new arrow.Field(name, batches[0][i].type, true));
  const schema = new arrow.Schema(fields);
  const batch = children =>
    new arrow.RecordBatch(
      schema,
      arrow.makeData({type: new arrow.Struct(fields), length: children[0].length, children})
    );
  return new arrow.Table(schema, batches.map(batch));
}

/** `tableOf({a: [new Int32(), [1, null]]})` */
export function tableOf(columns) {
  return tableOfChunks(Object.keys(columns), [Object.values(columns).map(([type, values]) => chunkOf(type, values))]);
}

/** A table of one GeoArrow column, `geom`, of WKB or WKT values. */
export function spatialTable(
  encoding,
  values,
  {type = encoding === 'wkb' ? new arrow.Binary() : new arrow.Utf8(), details = {}} = {}
) {
  const table = tableOf({geom: [type, values]});
  table.schema.fields[0].metadata
    .set('ARROW:extension:name', `geoarrow.${encoding}`)
    .set('ARROW:extension:metadata', JSON.stringify(details));
  return table;
}
