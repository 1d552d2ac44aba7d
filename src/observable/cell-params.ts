import type {Params, ParamValue} from '../predicate/expr.js';
import {isGlobal, type Module, type Variable} from './runtime.js';

interface Watched {
  variable: Variable;
  /** Resolves when the cell has been computed or found missing, or is no longer watched. */
  known: Promise<void>;
  markKnown(): void;
  value?: ParamValue;
}

/** The latest values of the cells that parameters are named after. A cell that is missing or fails has none. */
export class CellParams {
  readonly #watched = new Map<string, Watched>();

  /** `onChange` is not called for what a cell holds when it is first watched. */
  constructor(
    private readonly module: Module,
    private readonly onChange: (name: string) => void
  ) {}

  valuesOf(names: readonly string[]): Params {
    const entries = names.map(name => [name, this.#watched.get(name)?.value]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  /** Follows these cells and no others. Resolves when each has been computed, or found missing. */
  async watch(names: readonly string[]): Promise<void> {
    for (const [name, {variable, markKnown}] of this.#watched) {
      if (names.includes(name)) continue;
      this.#watched.delete(name);
      variable.delete();
      markKnown();
    }
    for (const name of names) if (!this.#watched.has(name)) this.#add(name);
    await Promise.all([...this.#watched.values()].map(({known}) => known));
  }

  #add(name: string): void {
    let markKnown = (): void => {};
    const known = new Promise<void>(resolve => {
      markKnown = resolve;
    });
    let isKnown = false;
    const hear = (value?: unknown): void => {
      const entry = this.#watched.get(name);
      if (entry?.variable !== variable) return;
      entry.value = isGlobal(this.module, name) ? undefined : (value as ParamValue);
      if (isKnown && entry.value !== undefined) this.onChange(name);
      isKnown = true;
      markKnown();
    };
    const variable = this.module.variable({fulfilled: hear, rejected: () => hear()});
    this.#watched.set(name, {variable, known, markKnown});
    variable.define(null, [name], value => value);
  }
}
