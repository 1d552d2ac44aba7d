import type {OnDemand} from '../types/on-demand.js';
import type {Type} from '../types/type.js';
import type {Run} from './bound.js';
import {type Operator, sqlCall} from './operator.js';
import {coerce} from './unify.js';

export const nameIn = (syntax: string): string => syntax.slice(0, syntax.indexOf('(')).toLowerCase();

/** A CPU form whose code loads on demand. */
export interface Deferred<Library> {
  library: OnDemand<Library>;
  from(library: Library): Run;
}

/**
 * A function of fixed types that DuckDB knows by the same name. `takes` has a type for each argument; those after
 * `[` in `syntax` are optional.
 */
export function scalar<Library>(
  syntax: string,
  doc: string,
  takes: Type[],
  type: Type,
  run: Run | Deferred<Library>,
  aliases?: string[]
): Operator {
  const name = nameIn(syntax);
  const isDeferred = typeof run !== 'function';
  return {
    name,
    aliases,
    syntax,
    doc,
    arity: [syntax.split('[')[0].split(',').length, takes.length],
    bind(args, site) {
      if (isDeferred) run.library.request();
      return site.make({
        type,
        args: args.map((arg, i) => coerce(arg, takes[i], site)),
        fails: isDeferred || takes.some(({kind}) => kind === 'int'),
        compile: () => (isDeferred ? run.from(run.library.get()) : run),
        sql: sqlCall(name)
      });
    }
  };
}

/** A function that is written in terms of others. */
export function defined(syntax: string, doc: string, bind: Operator['bind'], aliases?: string[]): Operator {
  const count = (text: string): number => (/\(\)/.test(text) ? 0 : text.split(',').length);
  return {name: nameIn(syntax), aliases, syntax, doc, arity: [count(syntax.split('[')[0]), count(syntax)], bind};
}
