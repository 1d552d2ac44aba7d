// Writes the cases that the TypeScript tests run into a folder, for test_agreement.py.
import {writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {tableToIPC} from 'apache-arrow';
import {DataFrame, WhereError} from '../../src/index.js';
import {corpusCases} from '../../test/support/corpus.js';
import {randomClause} from '../../test/support/random-clause.js';
import {randomTable} from '../../test/support/random-table.js';
import {spatialTable} from '../../test/support/tables.js';

const [TABLES, CLAUSES] = [6, 150];
const folder = process.argv[2];

function rowsOf(frame: DataFrame, where: string): number[] | null {
  try {
    return [...frame.filter(where).indices()];
  } catch (error) {
    if (error instanceof WhereError) return null;
    throw error;
  }
}

const random = Array.from({length: TABLES}, (_, seed) => {
  const table = randomTable(seed);
  const file = join(folder, `${seed}.arrows`);
  writeFileSync(file, tableToIPC(table));
  const frame = DataFrame.from(table);
  const clauses = Array.from({length: CLAUSES}, (_, i) => randomClause(seed * CLAUSES + i));
  return clauses.map(where => ({file, where, rows: rowsOf(frame, where)}));
}).flat();

const SHAPES = [
  'POINT (1 1)',
  'POINT (4 0)',
  'POINT EMPTY',
  'MULTIPOINT ((1 1), (9 9))',
  'LINESTRING (0 0, 4 0)',
  'LINESTRING (-1 2, 5 2)',
  'MULTILINESTRING ((0 0, 1 1), (1 1, 6 1))',
  'POLYGON ((0 0, 4 0, 4 4, 0 4, 0 0))',
  'POLYGON EMPTY',
  'POLYGON ((0 0, 6 0, 6 6, 0 6, 0 0), (0.5 0.5, 3 0.5, 0.5 3, 0.5 0.5))',
  'MULTIPOLYGON (((4 0, 5 0, 5 1, 4 0)), ((2 2, 7 2, 2 7, 2 2)))',
  'GEOMETRYCOLLECTION (POINT (9 9), LINESTRING (5 5, 8 8), POLYGON ((0 0, 2 0, 2 2, 0 2, 0 0)))',
  // Parts that overlap, that share an edge, that lie one in another, and that also cross themselves.
  'MULTIPOLYGON (((0 0, 2 0, 2 2, 0 2, 0 0)), ((0.5 0.5, 5 0.5, 5 5, 0.5 5, 0.5 0.5)))',
  'MULTIPOLYGON (((0 0, 1 0, 1 4, 0 4, 0 0)), ((1 0, 4 0, 4 4, 1 4, 1 0)))',
  'MULTIPOLYGON (((1 1, 2 1, 2 2, 1 1)), ((-1 -1, 8 -1, 8 8, -1 8, -1 -1)))',
  'MULTIPOLYGON (((0 -1, 4 3, 4 -1, 0 3, 0 -1)), ((0.5 0, 3 0, 3 2, 0.5 2, 0.5 0)))',
  'MULTIPOINT (EMPTY, (1 1))',
  'MULTILINESTRING ((0 0, 3 3), EMPTY)',
  'MULTIPOLYGON (EMPTY, ((0 0, 3 0, 3 3, 0 0)))',
  'MULTIPOINT (EMPTY)',
  'POLYGON ((0 0, 5 0, 5 5, 0 0), EMPTY)',
  'GEOMETRYCOLLECTION (POLYGON EMPTY, GEOMETRYCOLLECTION (MULTIPOINT (EMPTY, (4 0)), LINESTRING EMPTY))'
];
const shapeTable = spatialTable('wkt', [...SHAPES, null]);
const shapeFile = join(folder, 'shapes.arrows');
writeFileSync(shapeFile, tableToIPC(shapeTable));
const shapes = [
  ...SHAPES.flatMap(wkt => [
    ...[
      'Intersects',
      'Disjoint',
      'Within',
      'Contains',
      'Touches',
      'Crosses',
      'Overlaps',
      'Equals',
      'Covers',
      'CoveredBy'
    ].flatMap(name => [`ST_${name}(geom, '${wkt}')`, `NOT ST_${name}('${wkt}', ST_Point(ST_X(geom), ST_Y(geom)))`]),
    `ST_Distance(geom, '${wkt}') > 1`,
    `NOT ST_DWithin(geom, '${wkt}', 1)`,
    `ST_Distance_Sphere(geom, '${wkt}') < 200000`
  ]),
  "ST_Within(ST_GeomFromText('MULTIPOINT (EMPTY, (' || CAST(ST_X(geom) AS VARCHAR) || ' 1))'), 'POLYGON ((0 0, 2 0, 0 4, 0 0))')",
  'ST_Area(geom) BETWEEN 1 AND 16 OR NOT ST_Length(geom) < 5',
  "CASE WHEN ST_IsEmpty(geom) THEN ST_GeometryType(geom) = 'POINT' ELSE ST_X(geom) IS NULL END",
  'geom IS NULL OR ST_Point(ST_X(geom), 1) IS NOT NULL',
  'ST_Contains(ST_MakeEnvelope(0, 0, ST_X(geom) + 1, 2), geom)',
  "ST_IsEmpty(ST_GeomFromText(ST_GeometryType(geom) || ' EMPTY'))"
].map(where => ({file: shapeFile, where, rows: rowsOf(DataFrame.from(shapeTable), where)}));

writeFileSync(
  join(folder, 'cases.json'),
  JSON.stringify({corpus: corpusCases(), spatial: corpusCases({spatial: true}), shapes, random})
);
