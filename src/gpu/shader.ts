import {type Input, inputsOf, type Plan} from '../plan/nodes.js';
import {WORDS_GLSL} from './bitmap.js';
import {KEYS_GLSL} from './keys.js';
import {type Leaf, leafFunction, shapeOf} from './leaves.js';
import {type Pass, splitPasses} from './passes.js';
import {SCAN_GLSL} from './scan-glsl.js';

/** Compile time grows faster than the number of leaves. */
const MAX_LEAVES = 24;
/** A clause that needs more programs than this runs one leaf a pass, since those have few shapes and are small. */
const MAX_FUSED_PROGRAMS = 4;

/**
 * The first word of the tables. A pass writes it after its last word, if every texture that it read was there.
 * A texture that found no memory reads as zeros, which would otherwise pass for an answer.
 */
export const SEAL = -1;

/** A pass's GLSL, which holds no column name and no constant, and what each of its uniforms stands for, in order. */
export interface Shader {
  source: string;
  inputs: Input[];
  /** The numbers of earlier passes. */
  bitmaps: number[];
  leaves: Leaf[];
  hasUserCode: boolean;
}

function shaderFor(root: Pass): Shader {
  const inputs: Input[] = [];
  const bitmaps: number[] = [];
  const leaves: Leaf[] = [];
  const names = new Map<string, string>();
  const functions: string[] = [];

  function slotOf(input: Input): number {
    const slot = inputs.findIndex(({key}) => key === input.key);
    return slot < 0 ? inputs.push(input) - 1 : slot;
  }

  function expression(pass: Pass): string {
    if (pass.kind === 'bitmap') return `wordAt(bitmap${bitmaps.push(pass.from) - 1}, word)`;
    if (pass.kind === 'invert') return `~(${expression(pass.child)})`;
    if ('children' in pass) {
      const [operator, empty] = pass.kind === 'all' ? ['&', '~0u'] : ['|', '0u'];
      return `(${pass.children.map(expression).join(`\n    ${operator} `) || empty})`;
    }
    const shape = shapeOf(pass);
    if (!names.has(shape)) {
      const name = `${pass.kind}Leaf${names.size}`;
      names.set(shape, name);
      functions.push(leafFunction(name, pass));
    }
    const index = leaves.push(pass) - 1;
    const slots = inputsOf(pass).map(slotOf);
    const call = `${names.get(shape)}(${slots.map(slot => `input${slot}, `).join('')}args[${index}])`;
    return `keep(${call}, ${slots.map(slot => `valid${slot}`).join(' & ') || '~0u'}, flags[${index}])`;
  }

  const result = expression(root);
  const seals = [
    'wordAt(tables, 0)',
    ...inputs.map((_, i) => `(textureSize(input${i}, 0).x > 1 ? ~0u : 0u)`),
    ...bitmaps.map((_, i) => `wordAt(bitmap${i}, words)`)
  ];
  const source = `#version 300 es
precision highp float;
precision highp int;
precision highp usampler2D;
uniform usampler2D ${['tables', ...inputs.map((_, i) => `input${i}`), ...bitmaps.map((_, i) => `bitmap${i}`)].join(', ')};
uniform int validity[${inputs.length || 1}];
uniform uvec4 args[${leaves.length || 1}];
uniform uvec2 flags[${leaves.length || 1}];
uniform int words;
out uint kept;
${WORDS_GLSL}
${KEYS_GLSL}
${SCAN_GLSL}
uint keep(uint passed, uint valid, uvec2 flags) { return (passed ^ flags.x) & valid | flags.y & ~valid; }
${functions.join('\n')}
void main() {
  int at = int(gl_FragCoord.y) << WORDS_SHIFT | int(gl_FragCoord.x);
  word = min(at, words - 1);
  ${inputs.map((_, i) => `uint valid${i} = validAt(input${i}, validity[${i}]);`).join('\n  ')}
  kept = ${result};
  if (at == words) kept = ${seals.join(' & ')};
}`;
  return {source, inputs, bitmaps, leaves, hasUserCode: leaves.some(({kind}) => kind === 'glsl')};
}

const made = new WeakMap<Plan, Shader[]>();

/** One for each pass, in the order that they run. */
export function shadersFor(plan: Plan): Shader[] {
  let shaders = made.get(plan);
  if (shaders) return shaders;
  shaders = splitPasses(plan.root, MAX_LEAVES).map(shaderFor);
  const programs = new Set(shaders.map(({source}) => source));
  if (programs.size > MAX_FUSED_PROGRAMS) shaders = splitPasses(plan.root, 1).map(shaderFor);
  made.set(plan, shaders);
  return shaders;
}
