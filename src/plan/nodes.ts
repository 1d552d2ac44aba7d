import type {Layout, Storage} from '../columns/storage.js';
import type {Bound, BoundCustom} from '../functions/bound.js';
import type {Exact} from '../types/exact.js';
import type {Type} from '../types/type.js';

export type Backend = 'cpu' | 'gpu';

/** A stored column, read as it lies. */
export interface Scan {
  kind: 'scan';
  /** Equal for two inputs just when they hold the same values. */
  key: string;
  path: readonly string[];
  type: Type;
  layout: Layout;
  storage: Storage;
  /** The types that the clause casts it to, in order. No cast runs: the constants were moved instead. */
  coercions: readonly Type[];
}

/** A column that the CPU computes, because it has no exact GLSL form. Integers past 64 bits saturate. */
export interface Derived {
  kind: 'derived';
  key: string;
  expr: Bound;
  storage: Storage;
}

export type Input = Scan | Derived;

/**
 * A test of one input. It keeps a row that is not NULL and passes (or, if `negated`, fails), so three-valued
 * logic needs only one bit for each row: every NOT has been pushed down to here.
 */
interface ValueTest {
  input: Input;
  negated: boolean;
  /** The part of the clause that this answers, for EXPLAIN. */
  expr: Bound;
}

/**
 * `low <= value <= high`, in stored values: `Exact` for integers, and for floats a number that the storage
 * holds exactly, where NaN is above everything and -0 equals 0. With `low` above `high` it is empty.
 */
export interface RangeTest extends ValueTest {
  kind: 'range';
  low: Exact;
  high: Exact;
}

/** The value is one of `values`: stored values, distinct, ascending in the order of RangeTest, and never -0. */
export interface SetTest extends ValueTest {
  kind: 'set';
  values: readonly Exact[];
  /** The list held a NULL, so NOT IN keeps nothing: the result is no rows, whatever the values. */
  none: boolean;
}

/** The input is a bitmap. */
export interface BitTest extends ValueTest {
  kind: 'bit';
}

/** Keeps the rows that are not NULL or, if `negated`, those that are. */
export interface ValidTest extends ValueTest {
  kind: 'valid';
}

/** A test of dictionary codes, whose answers come from running `expr` once on each label and on NULL. */
export interface LookupTest {
  kind: 'lookup';
  input: Scan;
  expr: Bound;
  /** Keeps the rows where `expr` is FALSE rather than TRUE. */
  negated: boolean;
}

/**
 * Two inputs, neither NULL. Both are f32, or both f64, or both integers of any width, of which neither is
 * u64 unless both are unsigned. Negation is already in `op`.
 */
export interface CompareTest {
  kind: 'compare';
  op: '=' | '<>' | '<' | '<=';
  left: Input;
  right: Input;
  expr: Bound;
}

/** A user's GLSL over `inputs`, one for each of `expr.names`, each f32 or bit. Only in a plan for the GPU. */
export interface GlslTest {
  kind: 'glsl';
  inputs: readonly Input[];
  expr: BoundCustom;
  negated: boolean;
}

export type PlanNode =
  | {kind: 'all' | 'any'; children: readonly PlanNode[]}
  /** Every row that the child does not keep. This is IS NOT TRUE, never NOT. */
  | {kind: 'invert'; child: PlanNode}
  | {kind: 'constant'; keep: boolean}
  | RangeTest
  | SetTest
  | BitTest
  | ValidTest
  | LookupTest
  | CompareTest
  | GlslTest;

/** Its shape (kinds and inputs) does not depend on the values that columns are compared with. */
export interface Plan {
  backend: Backend;
  root: PlanNode;
}

/** What one run measured. */
export interface Figures {
  /** Rows kept; for an input, rows read. */
  rows?: number;
  /** Bytes read on the CPU, or uploaded to the GPU. */
  bytes?: number;
  ms?: number;
  /** Blocks that their least and greatest values settled without a read. */
  skipped?: number;
}

export type Analysis = Map<PlanNode | Input, Figures>;

export function childrenOf(node: PlanNode): readonly PlanNode[] {
  return 'children' in node ? node.children : 'child' in node ? [node.child] : [];
}

export function inputsOf(node: PlanNode): readonly Input[] {
  if (node.kind === 'compare') return [node.left, node.right];
  return 'inputs' in node ? node.inputs : 'input' in node ? [node.input] : [];
}
