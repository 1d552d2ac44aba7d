import fc from 'fast-check';
import {expect, test} from 'vitest';
import {DataFrame} from '../../src/index.js';
import {fuzzing} from '../support/fuzzing.js';
import {spatialTable} from '../support/tables.js';

const word = value => [...new Uint8Array(Uint32Array.of(value).buffer)];
const list = items => [...word(items.length), ...items.flat()];
const tagged = (type, body) => [1, ...word(type), ...body];
const position = fc.tuple(fc.nat(9), fc.nat(9)).map(xy => [...new Uint8Array(Float64Array.from(xy).buffer)]);
const few = item => fc.array(item, {maxLength: 4}).map(list);
const parts = [position, few(position), few(few(position))].map((body, i) => body.map(bytes => tagged(i + 1, bytes)));
const {wkb} = fc.letrec(tie => ({
  wkb: fc.oneof(
    {maxDepth: 2},
    ...parts,
    ...[...parts, tie('wkb')].map((part, i) => few(part).map(bytes => tagged(i + 4, bytes)))
  )
}));

const frameOf = (encoding, value) =>
  DataFrame.from(spatialTable(encoding, [encoding === 'wkb' ? Uint8Array.from(value) : value]));
const textOf = frame => frame.toArray()[0].geom;

/** Whether the plain geometries that were tested met the box. Both must happen. */
const outcomes = new Set();

/** What is read at all can be tested, and its text reads as the same geometry. */
function readsOrNamesItsRow(encoding, value) {
  const frame = frameOf(encoding, value);
  let text;
  try {
    text = textOf(frame);
  } catch (error) {
    expect(error.message).toMatch(/^Row 0 of geom is malformed WK[BT]: /);
    return;
  }
  expect(textOf(frameOf('wkt', text))).toBe(text);
  const box = "'POLYGON ((1 1, 5 2, 4 6, 1 1))'";
  const keeps = test => frame.filter(test).count() === 1;
  const [meets, touches, isApart] = ['Intersects', 'Touches', 'Disjoint'].map(name =>
    keeps(`ST_${name}(geom, ${box})`)
  );
  // The same geometry gives the same answers from its text, and those agree with one another.
  expect(frameOf('wkt', text).filter(`ST_Intersects(geom, ${box})`).count(), text).toBe(Number(meets));
  expect([meets && isApart, touches && !meets], text).toEqual([false, false]);
  if (/^[A-Z ()\d,]+$/.test(text) && !/\d{4}|EMPTY/.test(text)) {
    // For an invalid shape, such as a line of one vertex, a relation or a distance may be NULL.
    const distance = `ST_Distance(geom, ${box})`;
    expect(
      keeps(`ST_Disjoint(geom, ${box}) <> (${distance} > 0) OR ST_Intersects(geom, ${box}) <> (${distance} = 0)`),
      text
    ).toBe(false);
    outcomes.add(meets);
  }
}

test('WKB that is cut short, or goes on, is refused', () => {
  const holds = fc.property(wkb, fc.nat(), (bytes, at) => {
    expect(textOf(frameOf('wkb', bytes))).toMatch(/^[A-Z]+ /);
    expect(() => textOf(frameOf('wkb', bytes.slice(0, at % bytes.length)))).toThrow(/malformed WKB/);
    expect(() => textOf(frameOf('wkb', [...bytes, 0]))).toThrow(/follow the end/);
  });
  fc.assert(holds, fuzzing(100));
});

test('damaged WKB', () => {
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(0, 0x7f, 0x80, 0xf0, 0xff));
  const holds = fc.property(wkb, fc.array(fc.tuple(fc.nat(), byte), {maxLength: 3}), (bytes, changes) => {
    const damaged = [...bytes];
    for (const [at, value] of changes) damaged[at % bytes.length] = value;
    readsOrNamesItsRow('wkb', damaged);
  });
  fc.assert(holds, fuzzing(200));
  expect(outcomes).toEqual(new Set([true, false]));
});

test('damaged WKT', () => {
  const added = fc.constantFrom('', '(', ')', ',', ' ', ' 1', 'e999', '-', '.', 'NaN', ' Z ', 'M', 'EMPTY', 'POINT');
  const holds = fc.property(wkb, fc.nat(), fc.nat(3), added, (bytes, at, dropped, insert) => {
    const text = textOf(frameOf('wkb', bytes));
    readsOrNamesItsRow('wkt', text.slice(0, at % text.length) + insert + text.slice((at % text.length) + dropped));
  });
  fc.assert(holds, fuzzing(200));
});
