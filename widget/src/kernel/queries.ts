// Each question as one SELECT. Clauses and expressions go through the dialect's printer, and what is put around them
// is SQL that DuckDB and Spark both accept.
import {bind, bindValue} from '../../../src/binder/bind.js';
import {findField} from '../../../src/binder/names.js';
import {parse, toExpr} from '../../../src/dialect/parse.js';
import type {Bound} from '../../../src/functions/bound.js';
import {WhereError} from '../../../src/predicate/diagnostics.js';
import {col, type Expr} from '../../../src/predicate/expr.js';
import {MISSING, OTHER} from '../../../src/scales/codes.js';
import {canBin, readable} from '../../../src/spec/fields.js';
import {DOUBLE, type Field} from '../../../src/types/type.js';
import {
  type AggregateQuestion,
  codesOf,
  type Placing,
  type Question,
  type Scope,
  termsOf
} from '../engine/questions.js';
import {splitBy} from '../engine/subject-tests.js';
import {settled} from './aggregates.js';
import {binSql} from './bins.js';
import {checked} from './checks.js';
import {figuresSql, groupsSql, measured} from './group-query.js';
import {drawn, isFiniteSql, Places} from './places.js';
import type {Print} from './runnable.js';
import {Statement} from './statement.js';
import {SteppedQuery} from './stepping.js';

export interface Target {
  fields: readonly Field[];
  print: Print;
  budget: number;
  prefix: string;
}

const MAX_SORTED = 1000;
const MAX_SAMPLE = 100_000;
const MAX_CATEGORIES = 10_000;

/** An ordered category is sorted by the place of its label. */
function sortKey(statement: Statement, column: string): string {
  const {name, type} = findField(statement.fields, column);
  const sqlOf = (expr: Expr): string => statement.sqlOf(bindValue(expr, statement.fields).root);
  if (!type.categories?.length) return `${canBin({type}) ? 'c' : 'v'}${statement.numberOf(name)}`;
  return `CASE${type.categories.map((label, rank) => ` WHEN ${sqlOf(col(name).eq(label))} THEN ${rank}`).join('')} END`;
}

function queryFor(question: Question, statement: Statement, budget: number): string {
  const {fields} = statement;
  const stepped = 'steps' in question && question.steps ? new SteppedQuery(question.steps, statement) : undefined;
  const clause = bind(toExpr(question.where ?? ''), fields, question.params ?? {}).root;
  const roots = (stepped ? splitBy(clause, stepped.subject).rest : [clause]).map(settled);
  const terms = (without?: readonly string[]): Bound[] => roots.flatMap(root => termsOf(root, without));
  const sqlOf = (expr: Expr): string => statement.sqlOf(bindValue(expr, fields, question.params).root);
  const select = (values: readonly string[], conditions = statement.all(terms())): string => {
    const where = conditions.length > 0 ? ` WHERE ${conditions.join(' AND ')}` : '';
    return `SELECT ${[...values, ...(stepped?.named ?? [])].join(', ')} FROM ${statement.from}${where}`;
  };
  const named = (values: readonly string[]): string[] => values.map((sql, i) => `${sql} AS a${i}`);
  const grouped = (key: string, rows: string): string =>
    stepped?.counted(key, codesOf(question as AggregateQuestion), rows) ??
    `SELECT ${key} AS a0, count(*) AS a1 FROM (${rows}) kept GROUP BY 1`;
  const binned = (limits: readonly number[]): string =>
    binSql({value: 'value', type: DOUBLE, number: 'value'}, limits, statement);
  const inArea = ({area}: Scope, placing?: Placing): string[] => {
    if (area && !placing) throw new WhereError('type', 'An area needs a position.');
    return area && placing ? [new Places(statement, placing).touches(area)] : [];
  };
  const sampled = (share: number): string[] => (share < 1 ? [`random() < ${statement.double(share)}`] : []);

  switch (question.kind) {
    case 'counts': {
      if (stepped) return grouped('0', select([]));
      const kept = question.scopes.map(scope => terms(scope.without ?? []));
      const shared = kept[0].filter(term => kept.every(own => own.includes(term)));
      const counts = question.scopes.map((scope, i) => {
        const own = [
          ...statement.all(kept[i].filter(term => !shared.includes(term))),
          ...inArea(scope, question.placing)
        ];
        return own.length > 0 ? `count(*) FILTER (WHERE ${own.join(' AND ')})` : 'count(*)';
      });
      return select(named(counts), statement.all(shared));
    }
    case 'rows': {
      const known = new Set(readable(fields));
      if (!question.columns.every(name => known.delete(name))) throw new WhereError('type', 'There is no such column.');
      for (const subject of question.subjects ?? []) settled(bindValue(parse(subject), fields, question.params).root);
      const scope = question.scope ?? {};
      const conditions = [...statement.all(terms(scope.without ?? [])), ...inArea(scope, question.placing)];
      const values = question.columns.map(name => `v${statement.numberOf(name)}`);
      if (question.along && question.placing) {
        const {time, track} = question.along;
        const [when, which] = [time, track ?? 'TRUE'].map(text => sqlOf(parse(text)));
        // Rows that have no time or no position are on no track, so they are numbered apart.
        const isOnTrack = `(${when}) IS NOT NULL AND ${new Places(statement, question.placing).isPlaced}`;
        values.push(
          statement.numbered(`PARTITION BY ${track ? `${which}, ` : ''}coalesce(${isOnTrack}, FALSE) ORDER BY ${when}`)
        );
        return `${select(values, conditions)} LIMIT ${budget + 1}`;
      }
      if (!question.sort) return `${select(values, conditions)} LIMIT ${budget + 1}`;
      const order = `${sortKey(statement, question.sort.column)} ${question.sort.descending ? 'DESC' : 'ASC'} NULLS LAST`;
      return `${select(values, conditions)} ORDER BY ${order} LIMIT ${Math.min(budget, MAX_SORTED)}`;
    }
    case 'groups':
      return groupsSql(question, statement, sqlOf, select, stepped);
    case 'filter':
      return select(fields.map(({name}) => `v${statement.numberOf(name)}`));
    case 'extent': {
      const places = new Places(statement, question.placing);
      return `SELECT ${named(places.extent).join(', ')} FROM (${select([places.named])}) kept`;
    }
    case 'density': {
      const {area, cells, onlyInView} = question;
      const places = new Places(statement, question.placing);
      const conditions = [...statement.all(terms()), ...(onlyInView ? [places.centredIn(area)] : [])];
      return grouped(places.cell(area, cells), select([places.named], conditions));
    }
    case 'range':
    case 'sample': {
      const {sql, unit} = drawn(statement, parse(question.subject), question.params);
      const conditions = [...statement.all(terms()), isFiniteSql(sql)];
      if (question.kind === 'range')
        return select(named(['min', 'max'].map(end => `${end}(${sql}) * ${unit}`)), conditions);
      return `${select(named([`${sql} * ${unit}`]), [...conditions, ...sampled(question.share)])} LIMIT ${MAX_SAMPLE}`;
    }
    case 'stats':
      return figuresSql([], 1, select([measured(statement, question.subject, 0, question.params)]), stepped);
    case 'categories': {
      const sql = sqlOf(parse(question.subject));
      const conditions = [...statement.all(terms()), `(${sql}) IS NOT NULL`, ...sampled(question.share)];
      return `${grouped('value', select([`${sql} AS value`], conditions))} ORDER BY 2 DESC, 1 LIMIT ${MAX_CATEGORIES}`;
    }
    case 'histogram': {
      const {sql, unit} = drawn(statement, parse(question.subject), question.params);
      const bin = binned(question.limits.map(limit => limit / unit));
      const code = `CASE WHEN value IS NULL OR isnan(value) THEN ${MISSING} ELSE ${bin} END`;
      return grouped(code, select([`${sql} AS value`]));
    }
    case 'order': {
      const {sql, unit} = drawn(statement, parse(question.subject), question.params);
      const bin = binned(question.limits);
      const values = select([`${sql} * ${unit} AS value`], [...statement.all(terms()), isFiniteSql(sql)]);
      const figures = named(['count(*)', 'min(value)', 'max(value)']).join(', ');
      return `SELECT ${figures} FROM (SELECT value, ${bin} AS bin FROM (${values}) kept) binned GROUP BY bin ORDER BY 2`;
    }
    case 'tally': {
      const subject = parse(question.subject);
      const cases = question.values.map((value, code) => ` WHEN ${sqlOf(subject.eq(value))} THEN ${code}`);
      const code = `CASE WHEN ${sqlOf(subject.isNull())} THEN ${MISSING}${cases.join('')} ELSE ${OTHER} END`;
      return grouped('value', select([`${code} AS value`]));
    }
  }
}

/** Throws a WhereError for a question that is malformed, or that the dialect cannot answer exactly. */
export function compose(asked: unknown, {fields, print, budget, prefix}: Target): object {
  const question = checked(asked);
  const statement = new Statement(fields, print, prefix);
  return {...statement.finish(queryFor(question, statement, budget)), slice: question.slice ?? null};
}
