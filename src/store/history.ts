/** Undo and redo for a whole view: each layer's text, clause and slice, and the parameters. */
import {batch} from '@preact/signals-core';
import type {Where} from '../dialect/parse.js';
import type {Params} from '../predicate/expr.js';
import type {Slice} from '../spec/options/rows.js';
import type {ViewStore} from './view-store.js';

export interface LayerState {
  /** The text in the box, and the clause in force. */
  draft: string;
  where: Where;
  slice: Slice | null;
}

/** A layer, as the history sees it. */
export interface Restorable {
  save(): LayerState;
  restore(state: LayerState, params: Params): void;
}

interface Snapshot {
  layers: LayerState[];
  params: Params;
}

/** `after` is taken only when something else happens, since a typed parameter gets its value a little later. */
interface Step {
  before: Snapshot;
  after?: Snapshot;
}

const MAX_STEPS = 200;

/** `now`, with whatever differs between `from` and `to` as it is in `to`. Undefined if nothing differs. */
function patched<Values extends object>(now: Values, from: Values, to: Values): Values | undefined {
  const keys = (Object.keys({...from, ...to}) as (keyof Values)[]).filter(key => from[key] !== to[key]);
  if (keys.length === 0) return undefined;
  const entries = [...Object.entries(now), ...keys.map(key => [key, to[key]])];
  return Object.fromEntries(
    Object.entries(Object.fromEntries(entries)).filter(([, value]) => value !== undefined)
  ) as Values;
}

/** A step takes back only what it changed, so a parameter that code has set since then keeps its value. */
export class History {
  readonly #layers: Restorable[] = [];
  readonly #done: Step[] = [];
  readonly #undone: Step[] = [];
  /** The kind of edit that may still join the last step. */
  #openKind?: string;

  constructor(private readonly view: ViewStore) {}

  /** In the order of the view's layers. */
  add(layer: Restorable): void {
    this.#layers.push(layer);
  }

  /** Called before an edit. Edits of one `kind` are one step until `endStep`, and one with no kind is a step alone. */
  beginEdit(kind?: string): void {
    const last = this.#done.at(-1);
    if (last && kind !== undefined && kind === this.#openKind) last.after = undefined;
    else {
      this.settle();
      this.#done.push({before: this.#snapshot()});
      this.#done.splice(0, this.#done.length - MAX_STEPS);
    }
    this.#openKind = kind;
    this.#undone.length = 0;
  }

  endStep(): void {
    this.#openKind = undefined;
  }

  /** Called before a change that is not to be undone, so that the last step does not take it in. */
  settle(): void {
    const last = this.#done.at(-1);
    if (last) last.after ??= this.#snapshot();
  }

  undo(): void {
    this.#replay(this.#done, this.#undone, 'after', 'before');
  }

  redo(): void {
    this.#replay(this.#undone, this.#done, 'before', 'after');
  }

  #snapshot(): Snapshot {
    return {layers: this.#layers.map(layer => layer.save()), params: this.view.spec.peek().shared.params ?? {}};
  }

  /** Passes over steps that changed nothing. */
  #replay(source: Step[], target: Step[], from: keyof Step, to: keyof Step): void {
    this.settle();
    this.endStep();
    for (let step = source.pop(); step; step = source.pop()) {
      if (!batch(() => this.#apply(step[from] as Snapshot, step[to] as Snapshot))) continue;
      target.push(step);
      return;
    }
  }

  #apply(from: Snapshot, to: Snapshot): boolean {
    const now = this.#snapshot();
    const params = patched(now.params, from.params, to.params);
    const states = now.layers.map((state, i) => patched(state, from.layers[i], to.layers[i]));
    const changed = [...states.keys()].filter(i => states[i]);
    if (changed.length === 0 && !params) return false;
    for (const i of changed.length > 0 ? changed : [0]) {
      // A parameter goes only with the last layer that uses it.
      const inUse = this.view.paramsOutside(i);
      const kept = Object.entries(now.params).filter(([name]) => inUse.includes(name));
      this.#layers[i].restore(states[i] ?? now.layers[i], {...Object.fromEntries(kept), ...(params ?? now.params)});
    }
    return true;
  }
}
