import {argsOf, type Bound, textOf} from '../functions/bound.js';

/** A column's name, then the struct fields and map keys that lead to a part of it. Lists are passed through. */
export type Path = readonly string[];

/** The parts of columns that a tree reads. */
export function pathsIn(root: Bound): Path[] {
  const found = new Map<string, Path>();
  const keep = (path?: Path): void => void (path && found.set(JSON.stringify(path), path));
  /** Gives the path of a node that only takes a part, since what reads that node may take a smaller one. */
  function visit(node: Bound): Path | undefined {
    if (node.kind === 'column') return node.path;
    const [first, ...others] = argsOf(node);
    const path = first && visit(first);
    for (const other of others) keep(visit(other));
    if (!path || node.kind !== 'call') return void keep(path);
    if (node.op === 'list_extract' || node.op === 'list_slice') return path;
    const key = node.op === 'struct_extract' || node.op === 'map_extract_value' ? textOf(others[0]) : undefined;
    return key === undefined ? void keep(path) : [...path, key];
  }
  keep(visit(root));
  return [...found.values()];
}

/** Whether whatever has the parts `held` has the part `wanted` too. */
export const holds = (held: readonly Path[], wanted: Path): boolean =>
  held.some(path => path.every((step, i) => step === wanted[i]));
