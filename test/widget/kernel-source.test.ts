import * as arrow from 'apache-arrow';
import {afterEach, beforeEach, expect, test, vi} from 'vitest';
import {readNumbers} from '../../src/columns/numbers.js';
import {ColumnLoader} from '../../src/data/column-loader.js';
import {ArrivingColumn} from '../../widget/src/wire/arriving-column.js';
import {decodeHere} from '../../widget/src/wire/chunks.js';
import {IN_FLIGHT, KernelSource, PROGRESS_MS} from '../../widget/src/wire/kernel-source.js';
import {fromPlain, toPlain} from '../../widget/src/wire/transfer.js';
import {PATIENCE_MS, Wire} from '../../widget/src/wire/wire.js';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const numbers = (length, factor) => Float64Array.from({length}, (_, i) => i * factor);
const COLUMNS = {x: numbers(40, 1), y: numbers(40, 2), a: numbers(40, 3), b: numbers(40, 4)};
const NEED = {drawn: ['x', 'y'], exact: ['a']};
const ipc = values => arrow.tableToIPC(arrow.tableFromArrays({values}));
const valuesOf = column => column.values(0, column.length);

/** A source, and a kernel that answers only when told to. */
function connect({header = {}, partBytes = Infinity, ...overrides} = {}) {
  const schema = arrow.tableToIPC(arrow.tableFromArrays(COLUMNS));
  const manifest = {id: 't', rows: 30, cuts: [10, 20], whole: false, problems: [], schema, ...overrides};
  const [sent, queue] = [[], []];
  const send = vi.fn(request => sent.push(request) && queue.push(request));
  const wire = new Wire(send, () => source.notify());
  const decompress = vi.fn(decodeHere);
  const source = new KernelSource(manifest, wire, decompress);
  const listener = vi.fn();
  source.subscribe(listener);

  async function answer(request = queue.shift()) {
    const {client, serial, type, column, start, end, part, drawn} = request;
    if (type === 'ping') return wire.receive({type: 'pong', client, serial});
    const fixed = drawn && column === 'y' ? {offset: 0, step: 2} : undefined;
    const bytes = ipc(fixed ? Uint32Array.from(COLUMNS.x.slice(start, end)) : COLUMNS[column].slice(start, end));
    const size = Math.min(partBytes, bytes.length);
    // Jupyter gives buffers at any offset.
    const view = new DataView(Uint8Array.of(0, ...bytes.subarray(part * size, (part + 1) * size)).buffer, 1);
    const parts = Math.ceil(bytes.length / size);
    wire.receive({type: 'chunk', client, serial, parts, compressed: false, exact: !fixed, fixed, ...header}, view);
    await vi.advanceTimersByTimeAsync(0);
  }

  async function drain() {
    while (queue.length > 0) await answer();
  }

  const pulls = () => sent.filter(({type}) => type === 'pull').map(({column, start}) => `${column}${start}`);
  return {source, manifest, wire, send, queue, answer, drain, pulls, listener, decompress};
}

test('only the parts of a column that are in use are asked for, and once', async () => {
  const {source, queue, drain} = connect({cuts: []});
  const asked = async (...paths) => {
    source.load({exact: ['a'], paths, drawn: []});
    const wanted = queue.map(request => request.paths);
    await drain();
    return wanted;
  };
  expect(await asked(['a', 'x'], ['a', 'y', 'z'])).toEqual([[['x'], ['y', 'z']]]);
  expect(await asked(['a', 'x', 'inner'])).toEqual([]);
  expect(await asked(['a', 'y'], ['a'])).toEqual([undefined]);
  expect(await asked(['a', 'other'])).toEqual([]);
});

test('columns in use fill in together, a few chunks at a time', async () => {
  const {source, queue, answer, drain, pulls} = connect();
  expect(source.load(NEED).exact.numRows).toBe(0);
  expect(queue).toHaveLength(IN_FLIGHT);
  for (let i = 0; i < 4; i++) await answer();
  const {exact, drawn} = source.load(NEED);
  expect([exact.numRows, drawn.column('x').length]).toEqual([10, 10]);
  await drain();
  expect(pulls()).toEqual(['x0', 'y0', 'a0', 'x10', 'y10', 'a10', 'x20', 'y20', 'a20']);
  expect([...readNumbers(source.load(NEED).drawn.column('y'), 0)]).toEqual([...numbers(30, 2)]);
});

test('views hear of progress now and then, and of the end at once', async () => {
  const {source, answer, drain, listener} = connect();
  source.load(NEED);
  await answer();
  expect(listener).toHaveBeenCalledTimes(0);
  await vi.advanceTimersByTimeAsync(PROGRESS_MS);
  expect(listener).toHaveBeenCalledTimes(1);
  // The last chunks are now on their way, and are given longer.
  for (let i = 0; i < 3; i++) await answer();
  await vi.advanceTimersByTimeAsync(PROGRESS_MS);
  expect(listener).toHaveBeenCalledTimes(1);
  await answer();
  await vi.advanceTimersByTimeAsync(2 * PROGRESS_MS);
  await answer();
  await vi.advanceTimersByTimeAsync(PROGRESS_MS);
  expect(listener).toHaveBeenCalledTimes(2);
  await drain();
  expect(listener).toHaveBeenCalledTimes(3);
});

test('another column costs the loaded ones nothing, and only a rounded one comes twice', async () => {
  const {source, drain, pulls} = connect();
  source.load(NEED);
  await drain();
  const before = source.load(NEED).drawn.column('y');
  const more = {...NEED, exact: ['x', 'y', 'b']};
  expect(source.load(more).exact.numRows).toBe(0);
  await drain();
  expect(pulls().slice(9)).toEqual(['y0', 'b0', 'y10', 'b10', 'y20', 'b20']);
  expect(source.load(more).drawn.column('y')).toBe(before);
});

test("a column for a control arrives even if the picture's need pushes it aside", async () => {
  const {source, drain} = connect({cuts: [4, 8, 12, 16, 20, 24, 28]});
  const loader = new ColumnLoader(source);
  source.subscribe(() => queueMicrotask(() => loader.forPicture(NEED)));
  loader.forPicture(NEED);
  await drain();
  const arrived = vi.fn();
  loader.table(['b']).then(table => arrived(table.numRows));
  loader.forPicture(NEED);
  await drain();
  expect(arrived).toHaveBeenCalledWith(30);
});

test('a small table comes whole, with the columns in use first', async () => {
  const {source, drain, pulls} = connect({whole: true, cuts: [], problems: [['a', 'it is mixed']]});
  source.load({drawn: ['y'], exact: ['b']});
  await drain();
  expect(pulls()).toEqual(['y0', 'b0', 'x0']);
  expect(source.fields[2].type).toEqual({kind: 'unsupported', reason: 'it is mixed'});
});

test('only appended rows are fetched', async () => {
  const {source, manifest, drain, pulls} = connect();
  source.load(NEED);
  await drain();
  source.grow({...manifest, rows: 33});
  expect(source.load(NEED).exact.numRows).toBe(30);
  await drain();
  expect(pulls().slice(9)).toEqual(['x30', 'y30', 'a30']);
  expect(valuesOf(source.load(NEED).exact.column('a'))).toEqual([...numbers(33, 3)]);
});

test('a narrowed column widens only as far as its values need', () => {
  const column = new ArrivingColumn(new arrow.Field('n', new arrow.Int64()), false);
  const steps = [
    [[null, 1], new arrow.Int8(), 'i8'],
    [[200], new arrow.Uint8(), 'u8'],
    [[-1], new arrow.Int16(), 'i16'],
    [[2], new arrow.Int8(), 'i16'],
    [[2n ** 60n], new arrow.Int64(), 'i64']
  ];
  for (const [values, type, storage] of steps) {
    column.add(column.rows, arrow.vectorFromArray(values, type).data);
    expect(column.first(column.rows).layout.storage).toBe(storage);
  }
  expect(valuesOf(column.first(6))).toEqual([null, 1, 200, -1, 2, 2n ** 60n]);
});

test('a chunk is joined from its parts, and decompressed once', async () => {
  const {source, drain, decompress} = connect({partBytes: 100, header: {compressed: true}});
  source.load(NEED);
  await drain();
  expect(valuesOf(source.load(NEED).exact.column('a'))).toEqual([...numbers(30, 3)]);
  expect(decompress).toHaveBeenCalledTimes(9);
});

test('a lost chunk is asked for again, and a late copy of it is ignored', async () => {
  const {source, queue, answer, drain, pulls} = connect();
  source.load(NEED);
  const lost = queue.shift();
  await drain();
  await answer(lost);
  expect(pulls().filter(name => name === 'x0')).toHaveLength(2);
  expect(valuesOf(source.load(NEED).drawn.column('x'))).toEqual([...numbers(30, 1)]);
});

test('when every message is lost, a ping finds that out', async () => {
  const {source, queue, drain} = connect();
  source.load(NEED);
  await vi.advanceTimersByTimeAsync(PATIENCE_MS);
  queue.length = 0;
  await vi.advanceTimersByTimeAsync(PATIENCE_MS * 2);
  await drain();
  expect([source.load(NEED).exact.numRows, source.stalled]).toEqual([30, undefined]);
});

test('a busy kernel gives a status, and is not asked twice', async () => {
  const {source, queue, drain, pulls, listener} = connect();
  source.load(NEED);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(source.stalled).toMatch(/waiting for the kernel/);
  expect(listener).toHaveBeenCalledTimes(1);
  expect(queue.length).toBeLessThan(IN_FLIGHT + 8);
  await drain();
  expect(pulls()).toHaveLength(9);
  expect(vi.getTimerCount()).toBe(0);
});

test('a dead kernel gives a status', () => {
  const {source, send} = connect();
  send.mockImplementation(() => {
    throw new Error('Kernel is dead');
  });
  expect(source.load(NEED).exact.numRows).toBe(0);
  expect(source.stalled).toMatch(/restarted or stopped/);
});

test("another page's replies are ignored", async () => {
  const {source, queue, answer, pulls} = connect();
  source.load(NEED);
  await answer({...queue.at(-1), client: 'other'});
  expect(pulls()).toHaveLength(IN_FLIGHT);
});

test('a refused or short chunk is reported, and never counted', async () => {
  const {source, wire, queue, answer, drain} = connect();
  source.load(NEED);
  wire.receive({...queue.shift(), type: 'refused', reason: 'No memory.'});
  await answer({...queue.shift(), end: 5});
  await drain();
  expect([source.load(NEED).exact.numRows, source.stalled]).toEqual([0, 'x could not be loaded: No memory.']);
  source.load({drawn: ['y'], exact: []});
  expect(source.stalled).toMatch(/5 rows, not 10/);
  expect(source.load({drawn: [], exact: ['a']}).exact.numRows).toBe(30);
});

test('arrays survive the move from the worker', () => {
  const rows = [{label: 'a', list: [1, 2]}, null, {label: null, list: []}];
  const label = new arrow.Field('label', new arrow.Dictionary(new arrow.Utf8(), new arrow.Int8()), true);
  const list = new arrow.Field('list', new arrow.List(new arrow.Field('item', new arrow.Int32())));
  const [data] = arrow.vectorFromArray(rows, new arrow.Struct([label, list])).data;
  const moved = new Set();
  const plain = structuredClone(toPlain(data, moved), {transfer: [...moved]});
  expect(JSON.parse(JSON.stringify(new arrow.Vector([fromPlain(plain, data.type)]).toJSON()))).toEqual(rows);
});
