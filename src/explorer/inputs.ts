/** What callers may give a view, brought to the forms that its state works on. */
import {Table} from '../columns/table.js';
import {type Source, tableSource} from '../data/source.js';
import type {Where} from '../dialect/parse.js';
import {isTemplate, type Template} from '../dialect/template.js';
import {DataFrame} from '../frame/data-frame.js';
import {type Options, withChanges} from '../spec/options.js';

/** Anything that `DataFrame.from` takes, or a source of columns that load on demand. */
export type Data = Parameters<typeof DataFrame.from>[0] | Source;

/** Options whose clause may come from the `where` tag. */
export interface Changes extends Omit<Options, 'where'> {
  where?: Where | Template | null;
}

export interface ViewOptions extends Changes {
  /** The view is disposed of when this resolves. In Observable, pass the cell's `invalidation`. */
  invalidation?: PromiseLike<unknown>;
}

export function toSource(data: Data): Source {
  const {subscribe, selection, table} = Object(data) as Partial<Source & DataFrame>;
  if (typeof subscribe === 'function') return data as Source;
  if (table && typeof selection === 'function') {
    const only = selection.call(data);
    return tableSource(table, only.count < only.length ? only : undefined);
  }
  return tableSource(DataFrame.from(data as Exclude<Data, Source>).table);
}

/** A tagged clause's values join the parameters in `current`, under names that are not `taken`. */
export function untag(changes: Changes, current?: Options['params'], taken: readonly string[] = []): Options {
  if (!isTemplate(changes.where)) return changes as Options;
  const {text, params} = changes.where.avoiding([...taken, ...Object.keys(changes.params ?? {})]);
  return {...changes, where: text, params: {...(changes.params === undefined ? current : changes.params), ...params}};
}

export function isPromise(data: unknown): data is PromiseLike<Data> {
  return typeof (data as Partial<PromiseLike<Data>> | undefined)?.then === 'function';
}

interface View {
  setData(data: Data, changes?: Changes): Promise<void>;
  dispose(): void;
}

/** A view that shows as loading until its data comes, and shows the error if that or the options fail. */
export function whenResolved<Made extends View>(
  promise: PromiseLike<Data>,
  options: Changes,
  make: (source: Source, options: Options) => Made
): Made {
  const {height} = withChanges({}, untag(options));
  const nothing = new Table([], 0);
  let failure: Error | undefined;
  let listener: (() => void) | undefined;
  const waiting: Source = {
    fields: [],
    numRows: 1,
    load() {
      if (failure) throw failure;
      return {exact: nothing, drawn: nothing};
    },
    subscribe(given) {
      listener = given;
      return () => {
        listener = undefined;
      };
    }
  };
  const view = make(waiting, {height});
  Promise.resolve(promise)
    // With no listener, the view has been disposed of or given other data.
    .then(data => listener && view.setData(data, options))
    .catch(error => {
      failure = error instanceof Error ? error : new Error(String(error));
      listener?.();
    });
  return view;
}
