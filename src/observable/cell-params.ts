import type {Params, ParamValue} from '../predicate/expr.js';
import {isGlobal, type Module, type Variable} from './runtime.js';

/** The latest values of the cells that parameters are named after. A cell that is missing or fails has none. */
export class CellParams {
  readonly #watched = new Map<string, {variable: Variable; known: Promise<void>; value?: ParamValue}>();

  constructor(
    private readonly module: Module,
    private readonly changed: (name: string) => void
  ) {}

  get values(): Params {
    return Object.fromEntries(
      [...this.#watched].flatMap(([name, {value}]) => (value === undefined ? [] : [[name, value]]))
    );
  }

  /** Follows these cells and no others. Resolves when each has been computed, or found missing. */
  async watch(names: readonly string[]): Promise<void> {
    for (const [name, {variable}] of this.#watched) {
      if (names.includes(name)) continue;
      this.#watched.delete(name);
      variable.delete();
    }
    for (const name of names) if (!this.#watched.has(name)) this.#add(name);
    await Promise.all([...this.#watched.values()].map(({known}) => known));
  }

  #add(name: string): void {
    let done: () => void;
    const known = new Promise<void>(resolve => {
      done = resolve;
    });
    const hear = (value?: unknown): void => {
      const entry = this.#watched.get(name);
      done();
      if (entry?.variable !== variable) return;
      entry.value = isGlobal(this.module, name) ? undefined : (value as ParamValue);
      if (entry.value !== undefined) this.changed(name);
    };
    const variable = this.module.variable({fulfilled: hear, rejected: () => hear()});
    this.#watched.set(name, {variable, known});
    variable.define(null, [name], value => value);
  }
}
