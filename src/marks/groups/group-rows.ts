/** Groups as the user takes them away: as GeoJSON, and as a table. */
import {allNumbers} from '../../columns/numbers.js';
import {endsOf, ringOf} from '../../data/groups/outlines.js';
import {DataFrame} from '../../frame/data-frame.js';
import {readShapes} from '../../geometry/read.js';
import {geometryOf} from '../../geometry/to-geojson.js';
import type {GeoJson} from '../../predicate/geojson.js';
import {isContinuous} from '../../spec/positions.js';
import {isNumeric} from '../../types/type.js';
import type {Scene} from '../mark.js';
import {groupStyle} from './group-style.js';

/** A sloping side of a hexagon is cut into so many `pieces`. */
export function groupShape({groups, regions, placement}: Scene, group: number, pieces?: number): GeoJson {
  if (regions) return geometryOf(readShapes(regions.rows.drawn.column(regions.layer.need.drawn[0])), group) as GeoJson;
  const known = groups as NonNullable<typeof groups>;
  if (known.keys.kind === 'ends') return {type: 'LineString', coordinates: endsOf(known, group)};
  return {type: 'Polygon', coordinates: [ringOf(known, group, placement?.points?.axes, pieces)]};
}

/** A row for each group that is drawn. The mean of times is a Date. */
export function groupTable(scene: Scene): DataFrame | undefined {
  const style = groupStyle(scene);
  if (!style) return undefined;
  const {
    groups: {keys, ids, counts},
    shown,
    columns
  } = style;
  const readers = Object.entries({color: undefined, ...columns}).map(([option, column]) => {
    const times = column && isContinuous(column.type) && !isNumeric(column.type) ? allNumbers(column) : undefined;
    const at = (group: number): unknown => {
      const value = column ? column.get(group) : counts[group];
      return times && value !== null ? new Date(times[group]) : value;
    };
    return [option, at] as const;
  });
  const features = Array.from(shown.indices(), group => ({
    type: 'Feature',
    geometry: groupShape(scene, group),
    properties: {
      count: counts[group],
      ...Object.fromEntries(readers.map(([option, at]) => [option, at(group)])),
      ...(keys.kind === 'h3' && {h3: ids[0][group]}),
      ...(keys.kind === 'regions' && {region: group})
    }
  }));
  return DataFrame.from({type: 'FeatureCollection', features} as never);
}
