import {computed, signal} from '@preact/signals-core';
import type {Provider} from '../data/provider.js';
import type {Rows} from '../data/rows.js';
import type {Options} from '../spec/options.js';
import type {ViewStore} from './view-store.js';

/** A row among some that are in the page. */
export interface RowRef {
  /** Gives their columns. */
  table: Pick<Provider, 'columns'>;
  rows: Rows;
  row: number;
  /** `table` has all its columns, whatever an engine sends from now on. */
  isHeld?: boolean;
}

/**
 * The row that a layer has selected. It is the `selected` option, unless the rows stay in an engine. Those have no
 * positions, so the selection is then known only here.
 */
export class SelectedRow {
  /** `find` looks for the row among whatever the engine has sent last. It reads signals. */
  readonly inEngine = signal<{provider: Provider; find(): RowRef | undefined} | undefined>(undefined);
  readonly #position = computed(() => this.view.spec.value.selections[this.index].selected ?? null);

  readonly ref = computed((): RowRef | undefined => {
    const {provider, result} = this.view.layers[this.index];
    const [row, fetched] = [this.#position.value, this.inEngine.value];
    if (row === null) return fetched?.provider === provider ? fetched.find() : undefined;
    const rows = result.value?.rows;
    return rows && provider.isCurrent(rows) && row < rows.exact.numRows ? {table: provider, rows, row} : undefined;
  });

  constructor(
    private readonly view: ViewStore,
    private readonly index: number,
    private readonly edit: (changes: Options) => unknown
  ) {}

  /** A signal's value. */
  get isOn(): boolean {
    return this.#position.value !== null || this.inEngine.value !== undefined;
  }

  /** A choice by the user. `find` is called again if an engine sends the rows anew, with more columns. */
  choose(find?: () => RowRef | undefined): void {
    const ref = find?.();
    const selected = ref && !ref.rows.whole ? ref.row : null;
    this.inEngine.value = find && ref?.rows.whole && {provider: this.view.layers[this.index].provider, find};
    if (selected !== this.#position.peek()) this.edit({selected});
  }
}
