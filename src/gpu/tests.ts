/** Each kind of test: its GLSL, which depends only on storage, and the numbers that go in as uniforms. */
import {bitsOf, isFloat, type Storage} from '../columns/storage.js';
import type {Table} from '../columns/table.js';
import {lookupFor} from '../cpu/inputs.js';
import {type GlslTest, inputsOf, type PlanNode} from '../plan/nodes.js';
import {WhereError} from '../predicate/diagnostics.js';
import {keyOf, rangeKeys} from './keys.js';
import {type Quad, scanFunction} from './scan-glsl.js';

export type Test = Exclude<PlanNode, {kind: 'all' | 'any' | 'invert'}>;

const eachRow = (statements: string): string => `for (int row = 0; row < 4; row++) { ${statements} }`;

function range(wide: boolean, {keys}: Quad): string {
  const [type, low, high] = wide
    ? ['Keys', 'Keys(args.xxxx, args.yyyy)', 'Keys(args.zzzz, args.wwww)']
    : ['uvec4', 'args.yyyy', 'args.wwww'];
  return `${type} keys = ${keys}; pass = (below(keys, ${low}) | below(${high}, keys)) ^ 1u;`;
}

/** Binary search, written so that every row takes the same number of steps. */
function set(wide: boolean, {keys}: Quad): string {
  const read = (at: string): string => `uvec4(${[...'xyzw'].map(row => `wordAt(tables, int((${at}).${row}))`)})`;
  const entry = (at: string): string => (wide ? `Keys(${read(`${at} + args.y`)}, ${read(at)})` : read(at));
  return `${wide ? 'Keys' : 'uvec4'} keys = ${keys};
      uvec4 at = args.xxxx;
      for (uint left = args.y; left > 0u; left >>= 1) {
        uvec4 middle = at + (left >> 1);
        ${wide ? 'Keys' : 'uvec4'} found = ${entry('middle')};
        pass |= same(found, keys);
        at += below(found, keys) * (left + 1u >> 1);
      }`;
}

function lookup({low}: Quad): string {
  const answer = `wordAt(tables, int(args.x + min(${low}[row] >> 5, args.y))) >> (${low}[row] & 31u) & 1u`;
  return eachRow(`pass[row] = ${answer};`);
}

function compare(storages: readonly Storage[], quads: Quad[]): string {
  const flip = storages.includes('u64') ? '' : ' ^ SIGN';
  const type = storages[0] === 'f32' ? 'uvec4' : 'Keys';
  const [a, b] = quads.map(({keys, high, low}) => (isFloat(storages[0]) ? keys : `Keys(${high}${flip}, ${low})`));
  return `${type} a = ${a}, b = ${b}; pass = below(a, b) & args.x | same(a, b) & args.y;`;
}

function userFunction(name: string, {expr, inputs}: GlslTest): string {
  const bad = expr.names.find(variable => !/^[a-z_]\w*$/i.test(variable));
  if (bad !== undefined) {
    throw new WhereError('type', `"${bad}" cannot name a GLSL variable. Use assign to give the column a plain name.`);
  }
  const variables = inputs.map(({storage}, i) => `${storage === 'bit' ? 'bool' : 'float'} ${expr.names[i]}`);
  return `bool ${name}(${variables.join(', ')}) {\n  return (\n#line 1\n${expr.glsl}\n);\n}`;
}

/** What a test's function depends on, so that tests alike in it share one. */
export function shapeOf(test: Test): string {
  const user = test.kind === 'glsl' ? [test.expr.names, test.expr.glsl] : [];
  return JSON.stringify([test.kind, inputsOf(test).map(input => input.storage), user]);
}

/** Defines `name`, which takes the test's textures and `args`, and gives the rows that pass, NULL or not. */
export function testFunction(name: string, test: Test): string {
  const storages = inputsOf(test).map(input => input.storage);
  const wide = storages.some(storage => bitsOf(storage) === 64);
  switch (test.kind) {
    case 'constant':
      return `uint ${name}(uvec4 args) { return args.x; }`;
    case 'valid':
      return `uint ${name}(usampler2D column, uvec4 args) { return ~0u; }`;
    case 'bit':
      return `uint ${name}(usampler2D column, uvec4 args) { return bitsAt(column, 0); }`;
    case 'range':
      return scanFunction(name, storages, ([quad]) => range(wide, quad));
    case 'set':
      return scanFunction(name, storages, ([quad]) => set(wide, quad));
    case 'lookup':
      return scanFunction(name, storages, ([quad]) => lookup(quad));
    case 'compare':
      return scanFunction(name, storages, quads => compare(storages, quads));
    case 'glsl': {
      const value = ({low}: Quad, i: number): string =>
        `${storages[i] === 'bit' ? 'bool' : 'uintBitsToFloat'}(${low}[row])`;
      const body = (quads: Quad[]): string => eachRow(`pass[row] = uint(${name}User(${quads.map(value)}));`);
      return `${userFunction(`${name}User`, test)}\n${scanFunction(name, storages, body)}`;
    }
  }
}

export interface TestValues {
  args?: readonly number[];
  /** Keep the rows that fail. */
  flip?: boolean;
  keepNulls?: boolean;
}

/** Appends what the test needs to `tables`. */
export function testValues(test: Test, table: Table, tables: number[]): TestValues {
  const start = tables.length;
  switch (test.kind) {
    case 'constant':
      return {args: [test.keep ? ~0 : 0]};
    case 'valid':
      return {flip: test.negated, keepNulls: test.negated};
    case 'bit':
    case 'glsl':
      return {flip: test.negated};
    case 'range':
      return {args: rangeKeys(test.low, test.high, test.input.storage), flip: test.negated};
    case 'set': {
      if (test.none) return {};
      const keys = test.values.map(value => keyOf(value, test.input.storage));
      for (const [, low] of keys) tables.push(low);
      if (bitsOf(test.input.storage) === 64) for (const [high] of keys) tables.push(high);
      return {args: [start, keys.length], flip: test.negated};
    }
    case 'lookup': {
      const {bits, whenNull} = lookupFor(test, table);
      for (const word of bits) tables.push(word);
      return {args: [start, Math.max(0, bits.length - 1)], keepNulls: whenNull};
    }
    case 'compare':
      return {args: [Number(test.op === '<' || test.op === '<='), Number(test.op !== '<')], flip: test.op === '<>'};
  }
}
