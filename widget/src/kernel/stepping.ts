// The SQL that divides an aggregate by the steps of a subject, so that a page can answer each move of a control itself.
import {bindValue} from '../../../src/binder/bind.js';
import {parse} from '../../../src/dialect/parse.js';
import type {Bound} from '../../../src/functions/bound.js';
import {WhereError} from '../../../src/predicate/diagnostics.js';
import {isContinuous} from '../../../src/spec/positions.js';
import {orderOf} from '../../../src/types/order.js';
import type {Value} from '../../../src/types/type.js';
import {fromString, isOrdinal} from '../engine/ordinals.js';
import {FIRST_CODE, type Stepping, stepsFor} from '../engine/questions.js';
import {binSql} from './bins.js';
import {drawn} from './places.js';
import type {Statement} from './statement.js';

export class SteppedQuery {
  readonly subject: Bound;
  /** A projection that the rows must have. */
  readonly named: string[];
  /** The number of each such row's step. */
  readonly step: string;
  readonly limit: string;

  constructor(
    private readonly stepping: Stepping,
    statement: Statement
  ) {
    const expr = parse(stepping.subject);
    this.subject = bindValue(expr, statement.fields).root;
    const {type} = this.subject;
    if (!isOrdinal(type)) throw new WhereError('type', 'Only numbers, times, text and booleans have steps.');
    const [edges, order] = [stepping.edges.map(text => fromString(text, type)) as Value[], orderOf(type)];
    if (edges.some((edge, i) => edge === undefined || (i > 0 && !(order(edges[i - 1], edge) < 0))))
      throw new WhereError('type', "The edges of steps are values of the subject's type, in ascending order.");
    const number = isContinuous(type) ? 'step_number' : undefined;
    this.named = [
      `${statement.sqlOf(this.subject)} AS step_value`,
      ...(number ? [`${drawn(statement, expr).sql} AS ${number}`] : [])
    ];
    const bin = binSql({value: 'step_value', type, number}, edges, statement);
    this.step = `CASE WHEN step_value IS NULL THEN ${stepsFor(edges) - 1} ELSE ${bin} END`;
    this.limit = ` LIMIT ${stepping.most + 1}`;
  }

  /** Counts `rows` by step and by a key that has so many `codes`. The two are one number, which is quicker to group. */
  counted(key: string, codes: number, rows: string): string {
    const size = codes * stepsFor(this.stepping.edges);
    const step = size < 2 ** 31 ? this.step : `CAST(${this.step} AS BIGINT)`;
    // The remainder and `abs` change no key. They tell DuckDB their range, and it then counts in an array, with no hashing.
    const slot = `abs(((${step}) * ${codes} + (${key}) + ${-FIRST_CODE}) % ${size})`;
    // Spark runs a query with a long LIMIT more than once.
    return `SELECT ${slot} AS a0, count(*) AS a1 FROM (${rows}) kept GROUP BY 1${size > this.stepping.most ? this.limit : ''}`;
  }
}
