/** The conditions that are written by inspecting rows. */
import {setCondition} from '../dialect/edit.js';
import {format} from '../dialect/format.js';
import {parse} from '../dialect/parse.js';
import {and, call, col, lit} from '../predicate/expr.js';
import {degreesIn} from '../spec/degrees.js';
import {type Axis, columnsOf, type Position} from '../spec/positions.js';
import {toText} from '../types/to-text.js';
import {type Field, isSpatial, type Type, type Value} from '../types/type.js';
import {sameExpr} from './column-tests.js';

/** The clause with one more condition, unless it has that one already. */
export function including(clause: string, condition: string): string {
  const expr = parse(condition);
  return setCondition(clause, term => sameExpr(term, expr), condition);
}

/** Quoted text takes the type of the column that it is compared with, so it can stand for any value exactly. */
function literalOf(value: Value, type: Type): string | undefined {
  if (isSpatial(type) || type.kind === 'list' || type.kind === 'struct') return undefined;
  const text = toText(value, type);
  const isShortDouble = type.kind === 'float' && type.bits === 64 && /^-?[\d.]{1,15}$/.test(text);
  return ['int', 'decimal', 'boolean'].includes(type.kind) || isShortDouble ? text : format(lit(text));
}

/** Conditions that keep only the rows with a value, and all the others. Undefined for a value that has no literal. */
export function valueConditions({name, type}: Field, value: Value): {keep: string; drop: string} | undefined {
  const column = format(col(name));
  if (value === null) return {keep: `${column} IS NULL`, drop: `${column} IS NOT NULL`};
  const literal = literalOf(value, type);
  return literal === undefined
    ? undefined
    : {keep: `${column} = ${literal}`, drop: `${column} IS DISTINCT FROM ${literal}`};
}

function onAxis({expr, type, scale}: Axis): string {
  const tests = [type.kind === 'float' && call('isfinite', expr), scale === 'log' && expr.gt(0)].filter(test => !!test);
  return format(tests.length > 0 ? and(...tests) : expr.isNotNull());
}

/** The condition that keeps the rows that have no position. */
export function unplacedCondition(position: Position, fields: readonly Field[]): string {
  const tests =
    position.kind === 'plot'
      ? position.axes.map(onAxis)
      : columnsOf(position).map((name, i) => {
          const field = fields.find(each => each.name === name) as Field;
          const {type} = field;
          const column = format(col(name));
          if (position.kind !== 'geometry')
            return format(i % 2 === 0 ? degreesIn(field).between(-360, 360) : degreesIn(field).between(-90, 90));
          const shape = type.kind === 'geography' ? `${column}::GEOMETRY` : column;
          const inDegrees = 'crs' in type && type.crs ? `ST_Transform(${shape}, 'EPSG:4326')` : shape;
          return `ST_Intersects(${inDegrees}, ST_MakeEnvelope(-360, -90, 360, 90))`;
        });
  return `${tests.length > 1 ? `(${tests.join(' AND ')})` : tests[0]} IS NOT TRUE`;
}
