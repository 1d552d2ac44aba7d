// For test_metres.py: gives each expression's value in each row, as a page computes it.
import {readFileSync} from 'node:fs';
import {DataFrame} from '../../src/index.js';

const {file, values} = JSON.parse(readFileSync(0, 'utf8'));
const frame = DataFrame.from(readFileSync(file));
const columnOf = (value: string): unknown[] =>
  Array.from(frame.assign({value: `(${value})::DOUBLE`}).select('value'), row => row.value);
process.stdout.write(JSON.stringify(values.map(columnOf)));
