import {parseClause} from '../binder/clause.js';
import type {Provider} from '../data/provider.js';
import type {Expr, Params, ParamValue} from '../predicate/expr.js';
import {binds, type ControlSpec, controlKey, guessValues, inferControls, paramsIn} from '../spec/controls.js';
import type {Field} from '../types/type.js';
import {domainFor, firstValues} from './param-domains.js';

/** Where a value of ours came from. A gesture's has neither. */
interface Origin {
  guess?: ParamValue;
  madeFor?: ControlSpec;
}

/** A parameter that is compared with no column may be on its way to any. */
const sameSubject = ({subject: a}: ControlSpec, {subject: b}: ControlSpec): boolean => !a || !b || a.key === b.key;

const useOf = (name: string, spec?: ControlSpec): string => `${name} ${spec?.subject?.key}`;

/** Gives values to the parameters that the user writes, and takes them away when the text no longer has them. */
export class ParamDefaults {
  /** Parameters that came from code are not among these, and are never touched. */
  readonly #ours = new Map<string, Origin>();
  /** Values that the user chose, by `useOf`, for when their parameter is written again for the same column. */
  readonly #retired = new Map<string, Origin & {value: ParamValue}>();

  /** Says that an undo has put back a clause with its values, which are then for the columns that it tests. */
  restored(clause: Expr, fields: readonly Field[]): void {
    for (const spec of inferControls(clause, fields)) {
      for (const name of spec.names)
        if (this.#ours.get(name)?.madeFor) this.#ours.set(name, {...this.#ours.get(name), madeFor: spec});
    }
  }

  /**
   * `given` come with a gesture, and `elsewhere` are still in use whatever the text. The result is a promise
   * only if a value must be found. Throws for bad syntax.
   */
  paramsFor(
    text: string,
    provider: Provider,
    current: Params,
    elsewhere: string[],
    given: Params = {}
  ): Params | Promise<Params> {
    const clause = parseClause(text, provider.source.fields, current);
    const used = paramsIn(clause);
    const {fields} = provider.source;
    const params = {...current, ...given};
    const isOpen = (name: string): boolean => !Object.hasOwn(params, name);
    const specs = inferControls(clause, fields);
    for (const name of Object.keys(given)) this.#ours.set(name, {});
    const fits = (name: string, value: ParamValue, {guess, madeFor}: Origin, spec: ControlSpec): boolean =>
      !madeFor ||
      controlKey(spec) === controlKey(madeFor) ||
      (value !== guess && sameSubject(spec, madeFor) && binds(clause, fields, {...params, [name]: value}));
    for (const [name, origin] of this.#ours) {
      if (elsewhere.includes(name)) continue;
      const spec = specs.find(({names}) => names.includes(name));
      if (!isOpen(name)) {
        const value = params[name];
        if (spec && fits(name, value, origin, spec)) continue;
        if (value !== origin.guess) this.#retired.set(useOf(name, origin.madeFor), {...origin, value});
        delete params[name];
      }
      const retired = this.#retired.get(useOf(name, spec));
      if (!spec || !retired || !fits(name, retired.value, retired, spec)) continue;
      params[name] = retired.value;
      this.#ours.set(name, retired);
    }
    const open = used.filter(isOpen);
    if (open.length === 0) return params;
    const wanting = specs.filter(({names}) => names.some(isOpen));
    const found = wanting.map(async spec => firstValues(spec, await domainFor(spec, provider.summaries)));
    return Promise.all(found).then(values => {
      const known: Params = Object.assign({}, ...values, params);
      // If nothing fits, NULL lets the binder get as far as the real mistake.
      const all = guessValues(clause, fields, known) ?? {
        ...Object.fromEntries(open.map(name => [name, null])),
        ...known
      };
      for (const spec of wanting) {
        for (const name of spec.names.filter(isOpen)) this.#ours.set(name, {guess: all[name], madeFor: spec});
      }
      return all;
    });
  }
}
