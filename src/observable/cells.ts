import {toExpr} from '../dialect/parse.js';
import {type Data, type Explorer, explore} from '../explorer/entry.js';
import {untag, type ViewOptions} from '../explorer/inputs.js';
import type {Params} from '../predicate/expr.js';
import {paramsIn} from '../spec/controls.js';
import type {Options} from '../spec/options.js';
import {CellParams} from './cell-params.js';
import type {Module, Observer} from './runtime.js';

export interface CellOptions extends ViewOptions {
  /** The name of the cell that holds the table. */
  data: string;
  /** Shows the explorer, as an Inspector does. */
  observer?: Observer;
}

const namesIn = ({where}: Options): string[] => paramsIn(toExpr(where ?? ''));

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

  const publish = (definition = firstValue): void => {
    rowsCell.define(name, [viewName], definition);
  };

  const cells = new CellParams(module, changed => {
    if (state === 'unbuilt') defineView();
    else apply({[changed]: cells.values[changed]});
  });

  async function apply(values: Params): Promise<void> {
    if (!view) return;
    const {params} = view;
    if (state !== 'refused' && Object.keys(values).every(key => Object.is(values[key], params[key]))) return;
    try {
      await view.update({params: {...params, ...values}});
    } catch (error) {
      if (!view) return;
      state = 'refused';
      publish(() => Promise.reject(error));
    }
  }

  function listenTo(made: Explorer): void {
    let {where} = made;
    made.addEventListener('input', () => {
      if (state !== 'shown' && state !== 'refused') return;
      state = 'shown';
      publish();
    });
    made.addEventListener('change', () => {
      if (made.where === where) return;
      where = made.where;
      cells.watch(namesIn({where}));
      // The user's edit must finish before another starts.
      queueMicrotask(() => apply(cells.values));
    });
  }

  async function build(table: Data): Promise<Explorer | undefined> {
    if (state === 'ended') return undefined;
    state = 'building';
    try {
      if (view) await view.setData(table);
      else await cells.watch(firstNames);
      if (state !== 'building') return view;
      if (!view) {
        view = explore(table, {...options, params: {...options.params, ...cells.values}});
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
