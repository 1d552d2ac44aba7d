// Reads an exported layer and some clauses as JSON, and writes the rows that its page would keep for each.
import {readFileSync} from 'node:fs';
import proj4 from 'proj4';
import {PROJ4} from '../../src/functions/spatial-projection.js';
import {DataFrame} from '../../src/index.js';
import {Selection} from '../../src/selection/selection.js';
import {storedSource} from '../src/wire/stored-source.js';

PROJ4.provide(proj4);

const found = JSON.parse(readFileSync(0, 'utf8')).map(({arrow, degrees, where, params}) => {
  const source = storedSource(Buffer.from(arrow, 'base64'), Buffer.from(degrees, 'base64'));
  const {exact} = source.load({exact: [], drawn: []});
  return [...DataFrame.selected(exact, Selection.all(exact.numRows)).filter(where, params).indices()];
});
process.stdout.write(JSON.stringify(found));
