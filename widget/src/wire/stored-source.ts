import {Column} from '../../../src/columns/column.js';
import {Table} from '../../../src/columns/table.js';
import {type Source, tableSource} from '../../../src/data/source.js';
import {fieldInDegrees, linkDegrees} from '../../../src/geometry/degrees.js';

/** The rows of an exported page. `degrees` has its reprojected columns in longitude and latitude, by the same names. */
export function storedSource(arrow: Uint8Array, degrees?: Uint8Array): Source {
  const exact = Table.from(arrow);
  const reprojected = new Map(degrees && Table.from(degrees).columns.map(column => [column.name, column]));
  const columns = exact.columns.map(column => {
    const chunks = reprojected.get(column.name)?.chunks;
    if (!chunks) return column;
    const inDegrees = new Column(fieldInDegrees(column), chunks);
    linkDegrees(column, inDegrees);
    return inDegrees;
  });
  const drawn = new Table(columns, exact.numRows);
  return {...tableSource(exact), load: () => ({exact, drawn})};
}
