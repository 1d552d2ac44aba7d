import './cpu/preload.js';
import './functions/preload.js';

export {BinaryView} from './columns/binary-view.js';
export type {TableInput} from './columns/table.js';
export {type Completion, type CompletionContext, complete} from './dialect/complete.js';
export {format} from './dialect/format.js';
export {parse, type Where} from './dialect/parse.js';
export {type Template, where} from './dialect/template.js';
export {DataFrame} from './frame/data-frame.js';
export {type Diagnostic, type DiagnosticCode, type Span, WhereError} from './predicate/diagnostics.js';
export type {Operand, Params, ParamValue, RowTest, Scalar, TypedValue} from './predicate/expr.js';
export {and, call, col, custom, Expr, glsl, lit, not, or, param} from './predicate/expr.js';
export type {GeoJson} from './predicate/geojson.js';
export {fromJSON, type PredicateJson, toJSON} from './predicate/json.js';
export {LIMITS} from './predicate/limits.js';
export type {Field, Type} from './types/type.js';
