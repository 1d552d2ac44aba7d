import {type CellFinder, cellFinder, H3, MAX_RESOLUTION} from '../geometry/h3.js';
import {WhereError} from '../predicate/diagnostics.js';
import {BIGINT, DOUBLE, TEXT} from '../types/type.js';
import type {Run} from './bound.js';
import {type Operator, sqlCall} from './operator.js';
import {coerce} from './unify.js';

const isResolution = (value: unknown): boolean => typeof value === 'number' && value >= 0 && value <= MAX_RESOLUTION;

function cells(): Run {
  const finders: CellFinder[] = [];
  return (lat, lng, resolution) => {
    if (!isResolution(resolution)) return null;
    finders[resolution] ??= cellFinder(resolution);
    return finders[resolution](lat, lng);
  };
}

export const H3_CELL: Operator = {
  name: 'h3_latlng_to_cell_string',
  syntax: 'h3_latlng_to_cell_string(lat, lng, resolution)',
  doc: "The H3 cell of a point, **latitude first**, such as '882a100d25fffff'. The resolution is from 0 to 15.",
  arity: [3, 3],
  bind([lat, lng, given], site) {
    const resolution = coerce(given, BIGINT, site);
    if (resolution.kind === 'constant' && resolution.value !== null && !isResolution(resolution.value))
      throw new WhereError('literal', `An H3 resolution is from 0 to ${MAX_RESOLUTION}.`, given.span);
    H3.request();
    const args = [lat, lng, resolution].map(arg => coerce(arg, DOUBLE, site));
    return site.make({type: TEXT, args, compile: cells, sql: sqlCall('h3_latlng_to_cell_string')});
  }
};
