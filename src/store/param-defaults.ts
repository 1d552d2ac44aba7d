import type {Provider} from '../data/provider.js';
import {parse} from '../dialect/parse.js';
import type {Params, ParamValue} from '../predicate/expr.js';
import {binds, type ControlSpec, controlKey, guessValues, inferControls, paramsIn} from '../spec/controls.js';
import {isNumeric} from '../types/type.js';
import {domainFor, firstValues} from './param-domains.js';

const alike = ({subject: a}: ControlSpec, {subject: b}: ControlSpec): boolean =>
  !a || !b || a.type.kind === b.type.kind || (isNumeric(a.type) && isNumeric(b.type));

/** Gives values to the parameters that the user writes, and takes them away when the text no longer has them. */
export class ParamDefaults {
  /** Parameters that came from code are not among these, and are never touched. */
  readonly #ours = new Map<string, {guess?: ParamValue; madeFor?: ControlSpec}>();
  /** Values that the user chose, for when an undo brings their parameter back. */
  readonly #retired = new Map<string, ParamValue>();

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
    const clause = parse(text);
    const used = paramsIn(clause);
    const {fields} = provider.source;
    const params = {...current, ...given};
    const isOpen = (name: string): boolean => !Object.hasOwn(params, name);
    const specs = inferControls(clause, fields);
    for (const name of Object.keys(given)) this.#ours.set(name, {});
    for (const [name, {guess, madeFor}] of this.#ours) {
      const spec = specs.find(({names}) => names.includes(name));
      if (spec && isOpen(name) && this.#retired.has(name)) params[name] = this.#retired.get(name) as ParamValue;
      if (isOpen(name) || elsewhere.includes(name)) continue;
      const chosen = params[name] !== guess;
      if (!spec && chosen) this.#retired.set(name, params[name]);
      const fits =
        spec &&
        (!madeFor ||
          controlKey(spec) === controlKey(madeFor) ||
          (chosen && alike(spec, madeFor) && binds(clause, fields, params)));
      if (!fits) delete params[name];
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
