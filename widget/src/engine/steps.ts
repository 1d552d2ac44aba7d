// A subject's values, cut at a control's stops. A move between stops keeps each step whole, or leaves it out whole.
import {bind, bindValue} from '../../../src/binder/bind.js';
import type {Reach} from '../../../src/data/provider.js';
import {format} from '../../../src/dialect/format.js';
import {type Bound, keyOf, paramsOf} from '../../../src/functions/bound.js';
import {WhereError} from '../../../src/predicate/diagnostics.js';
import {call, type Scalar} from '../../../src/predicate/expr.js';
import {isContinuous} from '../../../src/spec/positions.js';
import type {ResolvedLayer} from '../../../src/spec/resolve.js';
import {orderOf} from '../../../src/types/order.js';
import {recent} from '../../../src/types/recent.js';
import type {Field, Value} from '../../../src/types/type.js';
import {isOrdinal, leastOf} from './ordinals.js';
import {MAX_EDGES, type Stepping, stepsFor} from './questions.js';
import {type SubjectTest, splitBy, testOf} from './subject-tests.js';

/** A layer's clause, as one subject divides it. */
export interface Split {
  tests: SubjectTest[];
  /** Where the answers of those tests change. */
  edges: Value[];
  /** The keys of the other terms. */
  terms: string[];
  /** Equal for layers whose other terms and slice keep the same rows. */
  rest: string;
  /** The parameters of those other terms. */
  params: string[];
}

/** The expression that a control compares with its stops. */
export class Dimension {
  readonly key: string;
  readonly root: Bound;
  readonly #splits = new WeakMap<ResolvedLayer, Split>();
  readonly #stopEdges = new Map<string, Value[] | undefined>();

  constructor(
    readonly subject: Reach['subject'],
    private readonly fields: readonly Field[]
  ) {
    this.key = subject.key;
    this.root = bindValue(subject.expr, fields).root;
  }

  split(layer: ResolvedLayer): Split {
    let split = this.#splits.get(layer);
    if (split) return split;
    const {tests, rest} = splitBy(layer.clause.root, this.root);
    const terms = rest.map(keyOf).sort();
    split = {
      tests,
      terms,
      edges: tests.flatMap(test => test.edges()),
      rest: `${terms} ${layer.options.slice ?? ''}`,
      params: rest.flatMap(paramsOf)
    };
    this.#splits.set(layer, split);
    return split;
  }

  /** Those that answer the layer at each stop. Undefined if a move does more than compare the subject. */
  stepsFor({names, stops, isBrush}: Reach, layer: ResolvedLayer): Steps | undefined {
    if (!isOrdinal(this.root.type)) return undefined;
    const {tests, edges, params} = this.split(layer);
    if (names.some(name => params.includes(name))) return undefined;
    const sides = new Set(tests.flatMap(test => test.sides));
    if (isBrush) sides.add('at');
    const op = !isContinuous(this.root.type) || sides.size !== 1 ? '=' : sides.has('at') ? '>=' : '>';
    const atStops = stops().map(stop => this.#edgesOf(op, stop));
    if (!atStops.every(each => each !== undefined)) return undefined;
    // A value between stops needs an edge of its own if it can stay there while another moves.
    const all = [...new Set([...(edges.length > 1 ? edges : []), ...atStops.flat()])].sort(orderOf(this.root.type));
    return all.length > MAX_EDGES ? undefined : new Steps(this, all);
  }

  #edgesOf(op: string, stop: Scalar): Value[] | undefined {
    return recent(this.#stopEdges, 2 * MAX_EDGES, JSON.stringify([op, stop]), () => {
      try {
        return testOf(bind(call(op, this.subject.expr, stop), this.fields).root, this.root, this.key)?.edges();
      } catch (error) {
        // The clause refuses this stop too.
        if (error instanceof WhereError) return [];
        throw error;
      }
    });
  }
}

/** Step `i` is from `edges[i - 1]` up to `edges[i]`, so the first is open, and the next to last. The last is NULL. */
export class Steps {
  readonly count: number;
  readonly #known: Set<Value>;
  readonly #kept = new WeakMap<Split, boolean[]>();

  constructor(
    readonly dimension: Dimension,
    readonly edges: readonly Value[]
  ) {
    this.count = stepsFor(edges);
    this.#known = new Set(edges);
  }

  has(edges: readonly Value[]): boolean {
    return edges.every(edge => this.#known.has(edge));
  }

  /** Whether each step passes the tests. They must have no edge that these steps lack. */
  kept(split: Split): boolean[] {
    const kept =
      this.#kept.get(split) ??
      [leastOf(this.dimension.root.type), ...this.edges, null].map(value =>
        split.tests.every(({run}) => run(value) === true)
      );
    this.#kept.set(split, kept);
    return kept;
  }

  /** For a question whose answer may have at `most` so many rows. */
  asked(most: number): Stepping {
    return {subject: format(this.dimension.subject.expr), edges: this.edges.map(String), most};
  }
}
