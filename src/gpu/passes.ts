import type {Texture} from '@luma.gl/core';
import {inputsOf, type PlanNode} from '../plan/nodes.js';
import {WhereError} from '../predicate/diagnostics.js';
import type {Test} from './tests.js';

/** WebGL2 promises 16 texture units, and one holds the tables. */
const MAX_TEXTURES = 14;
/** Compile time grows faster than the number of tests. */
const MAX_TESTS = 24;

/** What one fragment pass computes. A `bitmap` is the output of an earlier pass. */
export type Pass =
  | Test
  | {kind: 'bitmap'; texture: Texture}
  | {kind: 'invert'; child: Pass}
  | {kind: 'all' | 'any'; children: readonly Pass[]};

function leavesOf(pass: Pass): (Test | Extract<Pass, {kind: 'bitmap'}>)[] {
  return 'children' in pass ? pass.children.flatMap(leavesOf) : 'child' in pass ? leavesOf(pass.child) : [pass];
}

function fits(passes: readonly Pass[]): boolean {
  const leaves = passes.flatMap(leavesOf);
  const textures = leaves.flatMap<unknown>(leaf =>
    leaf.kind === 'bitmap' ? leaf : inputsOf(leaf).map(({key}) => key)
  );
  return leaves.length <= MAX_TESTS && new Set(textures).size <= MAX_TEXTURES;
}

/** Runs parts of `node` with `render` until what is left fits one pass, and gives that. */
export function splitPasses(node: PlanNode, render: (pass: Pass) => Texture): Pass {
  if (node.kind === 'invert') return {kind: 'invert', child: splitPasses(node.child, render)};
  if (!('children' in node)) {
    if (fits([node])) return node;
    throw new WhereError('limit', `One glsl predicate can read ${MAX_TEXTURES} columns. Join several with and().`);
  }
  const {kind} = node;
  const rendered = (pass: Pass): Pass => ({kind: 'bitmap', texture: render(pass)});
  let children: Pass[] = [];
  for (const child of node.children) {
    let next = splitPasses(child, render);
    // Each pass reads the one before, so a long chain needs two bitmaps and repeats one program.
    if (!fits([...children, next])) children = [rendered({kind, children})];
    if (!fits([...children, next])) next = rendered(next);
    children.push(next);
  }
  return {kind, children};
}
