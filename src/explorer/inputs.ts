/** What callers may give a view, brought to the forms that its state works on. */
import {Table} from '../columns/table.js';
import {type Source, tableSource} from '../data/source.js';
import type {Where} from '../dialect/parse.js';
import {isTemplate, type Template} from '../dialect/template.js';
import {DataFrame} from '../frame/data-frame.js';
import type {Params} from '../predicate/expr.js';
import type {Options} from '../spec/options.js';
import {isSpatial} from '../types/type.js';

/** Anything that `DataFrame.from` takes, or a source of columns that load on demand. */
export type Data = Parameters<typeof DataFrame.from>[0] | Source;

/** Options whose clause may come from the `where` tag. */
export interface Changes extends Omit<Options, 'where'> {
  where?: Where | Template | null;
}

export interface ViewOptions extends Changes {
  /** The view is disposed of when this resolves. In Observable, pass the cell's `invalidation`. */
  invalidation?: PromiseLike<unknown>;
  /** Given each clause that is typed. The parameters that it finds take those values, and none is made up for them. */
  findParams?(text: string): Promise<Params>;
}

let adapt = (source: Source, _table: Table): Source => source;

/** The package's entry point sets this. A notebook's kernel converts its own columns, so its pages are spared the code. */
export function adaptTablesWith(given: typeof adapt): void {
  adapt = given;
}

/** An empty array or FeatureCollection says nothing of the columns that rows would have. */
function sourceOf(table: Table, only?: Source['only']): Source {
  const source = tableSource(table, only);
  const hasNoSchema = table.numRows === 0 && table.fields.every(({type}) => type.kind === 'null' || isSpatial(type));
  return hasNoSchema ? {...source, fields: [], hasNoSchema} : adapt(source, table);
}

export function toSource(data: Data): Source {
  const {subscribe, selection, table} = Object(data) as Partial<Source & DataFrame>;
  if (typeof subscribe === 'function') return data as Source;
  if (table && typeof selection === 'function') {
    const only = selection.call(data);
    return sourceOf(table, only.count < only.length ? only : undefined);
  }
  return sourceOf(DataFrame.from(data as Exclude<Data, Source>).table);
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

interface View extends EventTarget {
  setData(data: Data): Promise<void>;
}

/**
 * A view that shows as loading until its data comes, and takes changes meanwhile. It shows the error if the promise
 * fails, or if the options do not fit the data. An edit by the user then has the data tried again.
 */
export function whenResolved<Made extends View>(promise: PromiseLike<Data>, make: (source: Source) => Made): Made {
  const nothing = new Table([], 0);
  let failure: Error | undefined;
  let listener: (() => void) | undefined;
  const view = make({
    hasNoSchema: true,
    fields: [],
    // A row that never loads.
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
  });
  async function deliver(): Promise<void> {
    try {
      const data = await promise;
      // With no listener, the view has been disposed of or given other data.
      if (listener) await view.setData(data);
    } catch (error) {
      failure = error instanceof Error ? error : new Error(String(error));
      listener?.();
      view.addEventListener('change', deliver, {once: true});
    }
  }
  deliver();
  return view;
}
