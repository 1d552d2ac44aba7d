import type {Texture} from '@luma.gl/core';
import {type Input, inputsOf} from '../plan/nodes.js';
import {WORDS_GLSL} from './bitmap.js';
import {KEYS_GLSL} from './keys.js';
import type {Pass} from './passes.js';
import {SCAN_GLSL} from './scan-glsl.js';
import {shapeOf, type Test, testFunction} from './tests.js';

/** A pass as GLSL that holds no name and no constant, with what its uniforms stand for, in their order. */
export interface Shader {
  source: string;
  inputs: Input[];
  bitmaps: Texture[];
  tests: Test[];
}

export function shaderFor(root: Pass): Shader {
  const inputs: Input[] = [];
  const bitmaps: Texture[] = [];
  const tests: Test[] = [];
  const names = new Map<string, string>();
  const functions: string[] = [];

  function slotOf(input: Input): number {
    const slot = inputs.findIndex(({key}) => key === input.key);
    return slot < 0 ? inputs.push(input) - 1 : slot;
  }

  function expression(pass: Pass): string {
    if (pass.kind === 'bitmap') return `wordAt(bitmap${bitmaps.push(pass.texture) - 1}, word)`;
    if (pass.kind === 'invert') return `~(${expression(pass.child)})`;
    if ('children' in pass) {
      const [operator, empty] = pass.kind === 'all' ? ['&', '~0u'] : ['|', '0u'];
      return `(${pass.children.map(expression).join(`\n    ${operator} `) || empty})`;
    }
    const shape = shapeOf(pass);
    if (!names.has(shape)) {
      const name = `${pass.kind}Test${names.size}`;
      names.set(shape, name);
      functions.push(testFunction(name, pass));
    }
    const index = tests.push(pass) - 1;
    const slots = inputsOf(pass).map(slotOf);
    const call = `${names.get(shape)}(${slots.map(slot => `input${slot}, `).join('')}args[${index}])`;
    return `keep(${call}, ${slots.map(slot => `valid${slot}`).join(' & ') || '~0u'}, flags[${index}])`;
  }

  const result = expression(root);
  const source = `#version 300 es
precision highp float;
precision highp int;
precision highp usampler2D;
uniform usampler2D ${['tables', ...inputs.map((_, i) => `input${i}`), ...bitmaps.map((_, i) => `bitmap${i}`)].join(', ')};
uniform int validity[${inputs.length || 1}];
uniform uvec4 args[${tests.length || 1}];
uniform uvec2 flags[${tests.length || 1}];
uniform int words;
out uint kept;
${WORDS_GLSL}
${KEYS_GLSL}
${SCAN_GLSL}
uint keep(uint passed, uint valid, uvec2 flags) { return (passed ^ flags.x) & valid | flags.y & ~valid; }
${functions.join('\n')}
void main() {
  word = min(int(gl_FragCoord.y) << WORDS_SHIFT | int(gl_FragCoord.x), words - 1);
  ${inputs.map((_, i) => `uint valid${i} = validAt(input${i}, validity[${i}]);`).join('\n  ')}
  kept = ${result};
}`;
  return {source, inputs, bitmaps, tests};
}
