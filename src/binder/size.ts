import {argsOf, type Bound, isCall} from '../functions/bound.js';
import type {Shape} from '../geometry/shapes.js';
import {checkLimit, valuesInText} from '../predicate/limits.js';
import {isSpatial, type Type, type Value} from '../types/type.js';

interface Size {
  nodes: number;
  values: number;
}

/** About how many characters of WKT a coordinate takes. */
const COORDINATE_LENGTH = 20;

function valuesIn(value: Value, type: Type): number {
  if (value === null) return 1;
  if (type.kind === 'list') return (value as Value[]).reduce<number>((sum, item) => sum + valuesIn(item, type.item), 1);
  if (isSpatial(type)) return valuesInText((value as Shape).shapes.xy.length * COORDINATE_LENGTH);
  return type.kind === 'text' || type.kind === 'binary' ? valuesInText((value as string).length) : 1;
}

/** Measures trees as they will be written out. Some operators use an argument twice, and nesting multiplies that. */
export class SizeGuard {
  readonly #sizes = new Map<Bound, Size>();

  check(node: Bound): Bound {
    const {nodes, values} = this.#sizeOf(node);
    // What AND, OR and NOT join is planned test by test. Anything else becomes one generated function.
    checkLimit(isCall(node, 'and') || isCall(node, 'or') || isCall(node, 'not') ? 'nodes' : 'calls', nodes, node.span);
    checkLimit('values', values, node.span);
    return node;
  }

  #sizeOf(node: Bound): Size {
    let size = this.#sizes.get(node);
    if (size) return size;
    // A call of many arguments does the work of one operation between each two.
    size = {
      nodes: 'args' in node ? Math.max(1, node.args.length - 1) : 0,
      values: node.kind === 'constant' ? valuesIn(node.value, node.type) : 1
    };
    for (const [i, arg] of argsOf(node).entries()) {
      const uses = (i === 0 && node.kind === 'call' && node.repeats) || 1;
      const {nodes, values} = this.#sizeOf(arg);
      size.nodes += uses * nodes;
      size.values += uses * values;
    }
    if (size.nodes > 0 || size.values > 1) this.#sizes.set(node, size);
    return size;
  }
}
