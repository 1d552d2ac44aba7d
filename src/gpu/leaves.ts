/** Each kind of leaf of a plan: its GLSL, which depends only on storage, and the numbers that go in as uniforms. */
import {bitsOf, isFloat, type Storage} from '../columns/storage.js';
import type {Table} from '../columns/table.js';
import {lookupFor} from '../cpu/run.js';
import {type GlslTest, inputsOf, type PlanNode} from '../plan/nodes.js';
import {WhereError} from '../predicate/diagnostics.js';
import {keyOf, rangeKeys} from './keys.js';
import {type Quad, scanFunction} from './scan-glsl.js';

export type Leaf = Exclude<PlanNode, {kind: 'all' | 'any' | 'invert'}>;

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

/** Leaves with the same shape share one GLSL function. */
export function shapeOf(leaf: Leaf): string {
  const user = leaf.kind === 'glsl' ? [leaf.expr.names, leaf.expr.glsl] : [];
  return JSON.stringify([leaf.kind, inputsOf(leaf).map(input => input.storage), user]);
}

/** Defines `name`, which takes the leaf's textures and `args`, and gives the rows that pass, NULL or not. */
export function leafFunction(name: string, leaf: Leaf): string {
  const storages = inputsOf(leaf).map(input => input.storage);
  const wide = storages.some(storage => bitsOf(storage) === 64);
  switch (leaf.kind) {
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
      return `${userFunction(`${name}User`, leaf)}\n${scanFunction(name, storages, body)}`;
    }
  }
}

export interface LeafValues {
  args?: readonly number[];
  /** Keep the rows that fail. */
  flip?: boolean;
  keepNulls?: boolean;
}

/** Appends what the leaf needs to `tables`. */
export function leafValues(leaf: Leaf, table: Table, tables: number[]): LeafValues {
  const start = tables.length;
  switch (leaf.kind) {
    case 'constant':
      return {args: [leaf.keep ? ~0 : 0]};
    case 'valid':
      return {flip: leaf.negated, keepNulls: leaf.negated};
    case 'bit':
    case 'glsl':
      return {flip: leaf.negated};
    case 'range':
      return {args: rangeKeys(leaf.low, leaf.high, leaf.input.storage), flip: leaf.negated};
    case 'set': {
      if (leaf.none) return {};
      const keys = leaf.values.map(value => keyOf(value, leaf.input.storage));
      for (const [, low] of keys) tables.push(low);
      if (bitsOf(leaf.input.storage) === 64) for (const [high] of keys) tables.push(high);
      return {args: [start, keys.length], flip: leaf.negated};
    }
    case 'lookup': {
      const {bits, whenNull} = lookupFor(leaf, table);
      for (const word of bits) tables.push(word);
      return {args: [start, Math.max(0, bits.length - 1)], keepNulls: whenNull};
    }
    case 'compare':
      return {args: [Number(leaf.op === '<' || leaf.op === '<='), Number(leaf.op !== '<')], flip: leaf.op === '<>'};
  }
}
