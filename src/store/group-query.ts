/** What a layer's rows are to be grouped by, in a view. */
import {fitCamera} from '../camera/camera.js';
import type {View} from '../camera/view.js';
import {keysFor, UNSEEN_SIZE} from '../data/groups/keys.js';
import {kindsOf} from '../data/placement.js';
import type {GroupQuery} from '../data/provider.js';
import {readShapes} from '../geometry/read.js';
import {WhereError} from '../predicate/diagnostics.js';
import {type FilterResult, isPlot} from './result.js';

/** With no `view`, cells in pixels are those of a fitted one. `from` is the layer that has the regions. */
export function queryFor(
  result: FilterResult,
  view: View | undefined,
  from?: {layer: number; result?: FilterResult}
): GroupQuery {
  if (from?.result) {
    const {rows, layer, placement} = from.result;
    if (rows.whole) throw new WhereError('unsupported', 'The layer of regions stays in an engine. Raise its budget.');
    if (rows.source.numRows > 0 && !kindsOf(placement)?.includes('polygon'))
      throw new WhereError('type', 'The layer of regions has no polygons.');
    return {keys: {kind: 'regions', layer: from.layer}, regions: readShapes(rows.drawn.column(layer.need.drawn[0]))};
  }
  const isMap = !isPlot(result);
  const extents = (result.rows.whole?.bounds ?? result.bounds).extents(isMap);
  const {zoom} = view?.camera ?? fitCamera(extents, isMap, UNSEEN_SIZE);
  return {keys: keysFor(result.layer.values, {isMap, extents, zoom, area: view?.area})};
}
