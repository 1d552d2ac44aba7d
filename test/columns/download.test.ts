import {readdirSync, readFileSync} from 'node:fs';
import * as arrow from 'apache-arrow';
import {expect, test} from 'vitest';
import {Table} from '../../src/columns/table.js';
import {arrowFile} from '../../src/export/arrow.js';
import {DataFrame} from '../../src/index.js';
import {Selection} from '../../src/selection/selection.js';
import {corpusPath, hasCorpus} from '../support/corpus.js';
import {randomTable} from '../support/random-table.js';

const saved = async (table, rows) => new Uint8Array(await arrowFile(table, rows).arrayBuffer());
const valuesOf = table => table.columns.map(column => column.values(0, table.numRows));

test('rows whose dictionaries differ between batches are saved as one Arrow file', async () => {
  const table = Table.from(arrow.tableToIPC(randomTable(3, 400)));
  const bytes = await saved(table, Selection.all(400).within(10, 390));
  expect(new TextDecoder().decode(bytes.subarray(0, 6))).toBe('ARROW1');
  expect(valuesOf(Table.from(bytes))).toEqual(valuesOf(table).map(values => values.slice(10, 390)));
});

test('no rows are saved with their columns', async () => {
  const table = Table.from(arrow.tableToIPC(randomTable(3, 40)));
  const empty = Table.from(await saved(table, Selection.all(40).within(0, 0)));
  expect([empty.numRows, empty.columns.map(({name}) => name)]).toEqual([0, table.columns.map(({name}) => name)]);
});

test('an ordered dictionary keeps the order of the labels that remain', async () => {
  const type = new arrow.Dictionary(new arrow.Utf8(), new arrow.Int8(), undefined, true);
  const dictionary = arrow.vectorFromArray(['low', 'medium', 'high'], new arrow.Utf8());
  const risk = arrow.makeVector(arrow.makeData({type, length: 3, data: Int8Array.of(2, 0, 1), dictionary}));
  const table = new arrow.Table({risk});
  const kept = async () => {
    const column = arrow.tableFromIPC(await saved(Table.from(table), Selection.all(3).within(0, 2))).getChild('risk');
    return [column.type.isOrdered, [...column.data[0].dictionary], [...column]];
  };
  expect(await kept()).toEqual([true, ['low', 'high'], ['high', 'low']]);
  table.schema.fields[0].metadata.set('wheredeck:categories', '["high", "medium", "low"]');
  expect(await kept()).toEqual([true, ['high', 'low'], ['high', 'low']]);
});

test("geometry keeps its coordinate system, and loses the whole table's box", async () => {
  const details = async table =>
    arrow
      .tableFromIPC(await saved(table, Selection.all(1)))
      .schema.fields.at(-1)
      .metadata.get('ARROW:extension:metadata');
  const crs = {type: 'ProjectedCRS', name: 'Pseudo-Mercator'};
  const table = new arrow.Table({shape: arrow.vectorFromArray(['POINT (1 2)'], new arrow.Utf8())});
  table.schema.metadata.set('geo', JSON.stringify({columns: {shape: {encoding: 'WKT', crs, bbox: [1, 2, 987654, 4]}}}));
  expect(JSON.parse(await details(Table.from(table))).crs).toEqual(crs);
  expect(await arrowFile(Table.from(table), Selection.all(1)).text()).not.toContain('987654');
  expect(JSON.parse(await details(DataFrame.from({type: 'Point', coordinates: [1, 2]}).table)).crs).toBe('OGC:CRS84');
});

const folder = 'cpp-21.0.0';
const streams = (hasCorpus ? readdirSync(corpusPath('arrow', folder)) : []).filter(
  file => file.endsWith('.stream') && !/list_view|run_end/.test(file)
);

test.skipIf(!hasCorpus).each(streams)("Arrow's integration file %s loses only its first row", async file => {
  const table = Table.from(readFileSync(corpusPath('arrow', folder, file)));
  const copy = Table.from(await saved(table, Selection.all(table.numRows).within(1, table.numRows)));
  expect(valuesOf(copy)).toEqual(valuesOf(table).map(values => values.slice(1)));
  // Clauses cannot read these types, so their values are compared as apache-arrow prints them.
  const printed = ({columns}) =>
    columns
      .filter(({field}) => arrow.DataType.isUnion(field.type) || arrow.DataType.isMap(field.type))
      .map(({chunks}) => chunks.flatMap(chunk => [...new arrow.Vector([chunk])].map(String)));
  expect(printed(copy)).toEqual(printed(table).map(values => values.slice(1)));
});
