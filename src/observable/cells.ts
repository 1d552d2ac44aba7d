import {bind} from '../binder/bind.js';
import {toExpr} from '../dialect/parse.js';
import {type Data, type Explorer, explore} from '../explorer/entry.js';
import {untag, type ViewOptions} from '../explorer/inputs.js';
import type {Params} from '../predicate/expr.js';
import {binds, paramsIn} from '../spec/controls.js';
import type {Options} from '../spec/options.js';
import type {Field} from '../types/type.js';
import {CellParams} from './cell-params.js';
import type {Module, Observer} from './runtime.js';

export interface CellOptions extends Omit<ViewOptions, 'findParams'> {
  /** The name of the cell that holds the table. */
  data: string;
  /** Shows the explorer, as an Inspector does. */
  observer?: Observer;
}

const namesIn = ({where}: Pick<Options, 'where'>): string[] => paramsIn(toExpr(where ?? ''));

/** The error that these values cause in a clause which is otherwise right. */
function misfitOf(text: string, fields: readonly Field[], values: Params): Error | undefined {
  const clause = toExpr(text);
  const nulls = Object.fromEntries(paramsIn(clause).map(name => [name, null]));
  try {
    bind(clause, fields, {...nulls, ...values});
    return undefined;
  } catch (error) {
    return binds(clause, fields, nulls) ? (error as Error) : undefined;
  }
}

const firstValue = (view: Explorer): unknown =>
  view.value ?? new Promise(resolve => view.addEventListener('input', () => resolve(view.value), {once: true}));

/**
 * Defines `viewof <name>`, an explorer, and `<name>`, its matching rows. `$x` in the clause follows the cell `x`.
 * The explorer does not depend on those cells, which would rebuild it: they update it from the side.
 */
export function defineExplorer(module: Module, name: string, cellOptions: CellOptions): void {
  if (typeof cellOptions?.data !== 'string') throw new TypeError('data is the name of the cell that holds the table.');
  const {data, observer, invalidation, ...given} = cellOptions;
  const options = untag(given);
  const firstNames = namesIn(options);
  const viewName = `viewof ${name}`;
  const [viewCell, rowsCell, lifetime] = [observer ?? true, false, true].map(each => module.variable(each));
  let view: Explorer | undefined;
  let state: 'building' | 'unbuilt' | 'shown' | 'refused' | 'ended' = 'building';
  /** The latest clause that was typed, and why its cells' values do not fit it, if they do not. */
  let typed: {names: string[]; misfit?: Error} = {names: []};

  const namesInForce = (): string[] => (view ? namesIn(view) : firstNames);
  const watchCells = (): Promise<void> => cells.watch([...namesInForce(), ...typed.names]);
  const isShown = (): boolean => state === 'shown' || state === 'refused';

  const publish = (error: unknown = typed.misfit): void => {
    rowsCell.define(name, [viewName], error ? () => Promise.reject(error) : firstValue);
  };

  const cells = new CellParams(module, changed => {
    if (state === 'unbuilt') defineView();
    else apply([changed]);
  });

  /** The explorer also tries again any text that is in its box with a mistake. */
  async function apply(names: readonly string[]): Promise<void> {
    if (!view) return;
    const {params} = view;
    const values = cells.valuesOf(namesInForce().filter(each => names.includes(each)));
    const isNew = state === 'refused' || Object.keys(values).some(key => !Object.is(values[key], params[key]));
    try {
      await view.update(isNew ? {params: {...params, ...values}} : {});
    } catch (error) {
      if (!isNew || !view || state === 'unbuilt') return;
      state = 'refused';
      publish(error);
    }
  }

  async function findParams(text: string): Promise<Params> {
    const names = namesIn({where: text});
    const mine = {...typed, names};
    typed = mine;
    await watchCells();
    const found = cells.valuesOf(names);
    const before = mine.misfit;
    mine.misfit = misfitOf(text, view?.value?.fields ?? [], found);
    if (typed === mine && isShown() && (before || mine.misfit)) publish();
    return found;
  }

  function listenTo(made: Explorer): void {
    let {where} = made;
    made.addEventListener('input', () => {
      if (!isShown()) return;
      state = 'shown';
      publish();
    });
    made.addEventListener('change', async () => {
      if (made.where === where) return;
      where = made.where;
      typed.misfit = undefined;
      await watchCells();
      apply(namesInForce());
    });
  }

  async function build(table: Data): Promise<Explorer | undefined> {
    if (state === 'ended') return undefined;
    state = 'building';
    try {
      await watchCells();
      if (state !== 'building') return view;
      const params = {...(view ?? options).params, ...cells.valuesOf(namesInForce())};
      if (view) await view.setData(table, {params});
      else {
        view = explore(table, {...options, params, findParams});
        listenTo(view);
        await view.update();
      }
      if (state === 'building') state = 'shown';
      return view;
    } catch (error) {
      if (state === 'building') state = 'unbuilt';
      throw error;
    }
  }

  function defineView(): void {
    viewCell.define(viewName, [data], build);
  }

  function end(): void {
    state = 'ended';
    view?.dispose();
    view = undefined;
  }

  defineView();
  publish();
  // This has no inputs, so it is invalidated only when the runtime is disposed of.
  lifetime.define(null, ['invalidation'], (disposed: Promise<void>) => void disposed.then(end));
  invalidation?.then(() => {
    end();
    cells.watch([]);
    for (const cell of [viewCell, rowsCell, lifetime]) cell.delete();
  });
}
