/** Generated columns, each as an Arrow vector and as the plain array that Arquero is fastest on. */
import * as arrow from 'apache-arrow';
import {seeded} from './random.js';

const WORDS = Array.from({length: 200}, seeded(7)).map(
  (x, i) => x.toString(36).slice(2, 5 + (i % 8)) + (i % 3 ? '' : ' road')
);

const BATCH = 100_000;

const vectorOf = props => arrow.makeVector(arrow.makeData(props));

function numbers(Kind, value) {
  return (length, below) => {
    const array = new Kind(length).map(() => value(below));
    return {vector: arrow.makeVector(array), plain: () => array};
  };
}

function texts(value) {
  return (length, below) => {
    const data = new Uint8Array(length * 24);
    const valueOffsets = new Int32Array(length + 1);
    for (let i = 0, at = 0; i < length; valueOffsets[++i] = at)
      for (const part of value(below)) for (let k = 0; k < part.length; k++) data[at++] = part.charCodeAt(k);
    const vector = vectorOf({type: new arrow.Utf8(), length, valueOffsets, data});
    // Parsing gives flat strings, as reading a file does, where cutting one long string would give views of it.
    const batch = start => {
      const [first, end] = [valueOffsets[start], Math.min(start + BATCH, length)];
      const all = new TextDecoder().decode(data.subarray(first, valueOffsets[end]));
      const cut = (_, i) => all.slice(valueOffsets[start + i] - first, valueOffsets[start + i + 1] - first);
      return JSON.parse(JSON.stringify(Array.from({length: end - start}, cut)));
    };
    return {
      vector,
      plain: () => [].concat(...Array.from({length: Math.ceil(length / BATCH)}, (_, i) => batch(i * BATCH)))
    };
  };
}

/** Up to five integers in each row. */
function lists(length, below) {
  const valueOffsets = new Int32Array(length + 1);
  for (let i = 0; i < length; i++) valueOffsets[i + 1] = valueOffsets[i] + below(6);
  const data = new Int32Array(valueOffsets[length]).map(() => below(100));
  const type = new arrow.List(new arrow.Field('item', new arrow.Int32(), true));
  const list = (_, i) => {
    const items = new Array(valueOffsets[i + 1] - valueOffsets[i]);
    for (let k = 0; k < items.length; k++) items[k] = data[valueOffsets[i] + k];
    return items;
  };
  return {
    vector: vectorOf({type, length, valueOffsets, child: arrow.makeData({type: new arrow.Int32(), data})}),
    plain: () => Array.from({length}, list)
  };
}

function times(type, perSecond) {
  return (length, below) => {
    const seconds = new Float64Array(length).map(() => 16e8 + below(1e8));
    const data = new BigInt64Array(length).map((_, i) => BigInt(seconds[i]) * perSecond);
    return {vector: vectorOf({type, data}), plain: () => seconds.map(second => second * 1000)};
  };
}

/** Arquero has no decimals, and gets whole cents. */
function prices(length, below) {
  const cents = new Int32Array(length).map(() => below(1e6));
  const data = new Uint32Array(length * 4).map((_, i) => (i % 4 ? 0 : cents[i / 4]));
  return {vector: vectorOf({type: new arrow.Decimal(2, 12, 128), length, data}), plain: () => cents};
}

function holed(length, below) {
  const data = new Float64Array(length).map(() => below(2 ** 30) / 2 ** 30);
  const nullBitmap = new Uint8Array(Math.ceil(length / 64) * 8).map(() => below(256) | below(256));
  return {
    vector: vectorOf({type: new arrow.Float64(), length, data, nullBitmap, nullCount: -1}),
    plain: () => Array.from(data, (x, i) => ((nullBitmap[i >> 3] >> (i & 7)) & 1 ? x : null))
  };
}

function sorted(length, below) {
  const array = new Float64Array(length).map((_, i) => (i + below(2) / 2) / length);
  return {vector: arrow.makeVector(array), plain: () => array};
}

const TRIPLES = Array.from({length: 36 ** 3}, (_, n) => n.toString(36).padStart(3, '0'));
const base36 = n => TRIPLES[Math.floor(n / 36 ** 3)] + TRIPLES[n % 36 ** 3];

/** By the first letters of a column's name. */
const MAKERS = {
  f: numbers(Float64Array, below => below(2 ** 30) / 2 ** 30),
  i: numbers(Int32Array, below => below(100_000)),
  l: numbers(BigInt64Array, below => BigInt(below(1e10))),
  u: numbers(Uint8Array, below => below(20)),
  ts: times(new arrow.TimestampMicrosecond(), 10n ** 6n),
  ns: times(new arrow.TimestampNanosecond(), 10n ** 9n),
  price: prices,
  holed,
  sorted,
  few: texts(below => [WORDS[below(WORDS.length)]]),
  many: texts(below => [WORDS[below(WORDS.length)], ' ', base36(below(36 ** 6))]),
  tags: lists
};

/** A name is a key of MAKERS and then any digits. */
export function generate(names, length) {
  const random = seeded(1);
  const made = names.map(name => [name, MAKERS[name.replace(/\d+$/, '')](length, n => Math.floor(random() * n))]);
  return {
    table: new arrow.Table(Object.fromEntries(made.map(([name, {vector}]) => [name, vector]))),
    plain: () => Object.fromEntries(made.map(([name, {plain}]) => [name, plain()]))
  };
}

export const word = i => WORDS[i % WORDS.length];
