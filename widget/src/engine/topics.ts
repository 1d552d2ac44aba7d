// An aggregate that a view shows, apart from the clause that it is for.
import type {Params} from '../../../src/predicate/expr.js';
import type {ResolvedLayer} from '../../../src/spec/resolve.js';
import {sentJson} from '../wire/held-params.js';
import {filterOf} from './extract.js';
import type {AggregateQuestion, Question} from './questions.js';

/** An answer, by column. */
export type Columns = readonly ArrayLike<unknown>[];

export interface Topic {
  /** Its `params` are those of its own expressions. */
  question: AggregateQuestion & {params?: Params};
  key: string;
}

/** `version` tells apart equal questions whose answers depend on something else. */
export const topicOf = (question: Topic['question'], version?: number): Topic => ({
  question,
  key: sentJson([question, version])
});

export const COUNT = topicOf({kind: 'counts', scopes: [{}]});

/** Of the rows that the layer keeps, or with none of all the rows. */
export function questionOf({question}: Topic, layer?: ResolvedLayer): Question & AggregateQuestion {
  const filter = layer && filterOf(layer);
  return {...filter, ...question, params: {...filter?.params, ...question.params}};
}
