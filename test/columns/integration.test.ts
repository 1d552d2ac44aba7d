/** Arrow's own integration files, checked against the values in their JSON twins. */
import {readdirSync, readFileSync} from 'node:fs';
import {gunzipSync} from 'node:zlib';
import {tableToIPC} from 'apache-arrow';
import {describe, expect, test} from 'vitest';
import {col, DataFrame} from '../../src/index.js';
import {corpusPath, hasCorpus} from '../support/corpus.js';

const SETS = ['cpp-21.0.0', '2.0.0-compression', '4.0.0-shareddict'];
const cases = (hasCorpus ? SETS : []).flatMap(set =>
  readdirSync(corpusPath('arrow', set))
    .filter(file => /\.(stream|arrow_file)$/.test(file))
    .map(file => `${set}/${file}`)
);

const integer = text => (Number.isSafeInteger(Number(text)) ? Number(text) : BigInt(text));
const bytes = hex => new Uint8Array(Buffer.from(hex, 'hex'));
const decodable = field =>
  !['interval', 'map', 'union'].includes(field.type.name) &&
  !(field.type.name === 'decimal' && (field.type.precision > 38 || field.type.scale > field.type.precision)) &&
  field.children.every(decodable);

function expectedValues(field, column, dictionaries) {
  const {type, children, dictionary} = field;
  const inner = () => children.map((child, i) => expectedValues(child, column.children[i], dictionaries));
  let read = i => integer(column.DATA[i]);
  if (dictionary) {
    const data = dictionaries.find(({id}) => id === dictionary.id).data.columns[0];
    const labels = expectedValues({type, children}, data, dictionaries);
    read = i => labels[column.DATA[i]];
  } else if (/list/.test(type.name)) {
    const [items] = inner();
    const offset = i => (column.OFFSET ? Number(column.OFFSET[i]) : i * type.listSize);
    read = i => items.slice(offset(i), offset(i + 1));
  } else if (type.name === 'struct') {
    const fields = inner();
    read = i => fields.map(values => values[i]);
  } else if (/view/.test(type.name)) {
    read = i => {
      const {INLINED, BUFFER_INDEX, OFFSET, SIZE} = column.VIEWS[i];
      if (INLINED !== undefined) return type.name === 'utf8view' ? INLINED : bytes(INLINED);
      const part = bytes(column.VARIADIC_DATA_BUFFERS[BUFFER_INDEX]).slice(OFFSET, OFFSET + SIZE);
      return type.name === 'utf8view' ? Buffer.from(part).toString() : part;
    };
  } else if (/binary/.test(type.name)) read = i => bytes(column.DATA[i]);
  else if (/utf8|bool/.test(type.name)) read = i => column.DATA[i];
  else if (type.name === 'floatingpoint')
    read = i => (type.precision === 'SINGLE' ? Math.fround : Number)(column.DATA[i]);
  else if (type.name === 'date' && type.unit === 'MILLISECOND') read = i => column.DATA[i] / 86_400_000;
  return Array.from({length: column.count}, (_, i) => (column.VALIDITY?.[i] ? read(i) : null));
}

describe.skipIf(!hasCorpus)('Arrow integration files', () => {
  test.each(cases)('%s', file => {
    const data = new Uint8Array(readFileSync(corpusPath('arrow', file)));
    const json = JSON.parse(gunzipSync(readFileSync(corpusPath('arrow', file.replace(/\.\w+$/, '.json.gz')))));
    if (/list_view|run_end/.test(file)) {
      const named = new RegExp(`column ${json.schema.fields[0].name} has the type (ListView|RunEndEncoded)`);
      expect(() => DataFrame.from(data)).toThrow(named);
      return;
    }
    const frame = DataFrame.from(data);
    const length = json.batches.reduce((rows, batch) => rows + batch.count, 0);
    expect(frame.count()).toBe(length);
    expect(frame.columns).toEqual(json.schema.fields.map(field => field.name));

    const keep = new Uint32Array(length).map((_, i) => i).filter(i => i % 3 !== 1);
    const taken = frame.table.toArrow(keep);
    const copy = DataFrame.from(/duplicate/.test(file) ? taken : tableToIPC(taken));
    for (const [i, field] of json.schema.fields.entries()) {
      const column = frame.table.columns[i];
      if (column.type.kind === 'unsupported') {
        expect(decodable(field)).toBe(false);
        expect(() => frame.filter(col(field.name).isNull())).toThrow(new RegExp(`${field.name}.*${field.type.name}`));
      }
      if (!decodable(field)) {
        const shown = table => Array.from(table.getChildAt(i), value => `${value}`);
        expect(shown(copy.toArrow())).toEqual(shown(frame.toArrow()).filter((_, row) => row % 3 !== 1));
        continue;
      }
      const values = json.batches.flatMap(batch => expectedValues(field, batch.columns[i], json.dictionaries));
      expect(column.restored().values(0, length), field.name).toEqual(values);
      expect(copy.table.columns[i].restored().values(0, length), field.name).toEqual(
        Array.from(keep, row => values[row])
      );
      if (/duplicate/.test(file)) continue;
      const missing = values.flatMap((value, row) => (value === null ? [row] : []));
      expect([...frame.filter(col(field.name).isNull()).indices()], field.name).toEqual(missing);
    }
  });
});
