import {inputsOf, type PlanNode} from '../plan/nodes.js';
import {WhereError} from '../predicate/diagnostics.js';
import type {Leaf} from './leaves.js';

/** WebGL2 promises 16 texture units, and one holds the tables. */
const MAX_TEXTURES = 14;

/** What one fragment pass computes. A `bitmap` is the output of the earlier pass with that number. */
export type Pass =
  | Leaf
  | {kind: 'bitmap'; from: number}
  | {kind: 'invert'; child: Pass}
  | {kind: 'all' | 'any'; children: readonly Pass[]};

function leavesOf(pass: Pass): (Leaf | Extract<Pass, {kind: 'bitmap'}>)[] {
  return 'children' in pass ? pass.children.flatMap(leavesOf) : 'child' in pass ? leavesOf(pass.child) : [pass];
}

function fits(passes: readonly Pass[], maxLeaves: number): boolean {
  const leaves = passes.flatMap(leavesOf);
  const textures = leaves.flatMap<unknown>(leaf =>
    leaf.kind === 'bitmap' ? leaf : inputsOf(leaf).map(({key}) => key)
  );
  return leaves.filter(({kind}) => kind !== 'bitmap').length <= maxLeaves && new Set(textures).size <= MAX_TEXTURES;
}

/** In the order that they run. Each output is read once, by a later pass, and the last is the answer. */
export function splitPasses(root: PlanNode, maxLeaves: number): Pass[] {
  const passes: Pass[] = [];
  const earlier = (pass: Pass): Pass => ({kind: 'bitmap', from: passes.push(pass) - 1});

  /** Gives what is left of `node` once enough of it has gone to earlier passes. */
  function split(node: PlanNode): Pass {
    if (node.kind === 'invert') return {kind: 'invert', child: split(node.child)};
    if (!('children' in node)) {
      if (fits([node], maxLeaves)) return node;
      throw new WhereError('limit', `One glsl predicate can read ${MAX_TEXTURES} columns. Join several with and().`);
    }
    const {kind} = node;
    let children: Pass[] = [];
    for (const child of node.children) {
      let next = split(child);
      // Each pass reads the one before, so a long chain needs two bitmaps and repeats one program.
      if (!fits([...children, next], maxLeaves)) children = [earlier({kind, children})];
      if (!fits([...children, next], maxLeaves)) next = earlier(next);
      children.push(next);
    }
    return {kind, children};
  }

  passes.push(split(root));
  return passes;
}
