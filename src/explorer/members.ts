import type {Where} from '../dialect/parse.js';
import type {DataFrame} from '../frame/data-frame.js';
import type {Params} from '../predicate/expr.js';
import type {Options, Slice} from '../spec/options.js';
import type {LayerPanel} from '../ui/layer-controls.js';
import {type Changes, type Data, toSource} from './inputs.js';

/** One table in an explorer, with its own clause. `params`, `basemap` and `height` are shared with the other layers. */
export interface ExplorerLayer {
  /** Resolves when the count and the full picture are done. Rejects with a WhereError, having changed nothing. */
  update(changes?: Changes): Promise<void>;
  /** Keeps the clause and the camera. `changes` apply in the same step, for data with other columns. */
  setData(data: Data, changes?: Changes): Promise<void>;
  /** The matching rows. Undefined until they are first known. */
  readonly value: DataFrame | undefined;
  /** Undefined until every row has been tested. */
  readonly count: number | undefined;
  readonly where: Where;
  readonly params: Params;
  readonly slice: Slice | null;
  /** All the options in force, the user's choices included. */
  readonly options: Options;
  explain(options?: {analyze?: boolean}): string;
}

export function membersOf(panel: LayerPanel): ExplorerLayer {
  const {live} = panel;
  return {
    update: changes => panel.update(changes),
    setData: async (next, changes) => panel.update(changes, toSource(next)),
    get value() {
      return live.value;
    },
    get count() {
      return live.count;
    },
    get where() {
      return live.settings.options.where ?? '';
    },
    get params() {
      return live.settings.options.params ?? {};
    },
    get slice() {
      return live.settings.options.slice ?? null;
    },
    get options() {
      return live.settings.options;
    },
    explain: ({analyze = false} = {}) => live.explain(analyze)
  };
}
