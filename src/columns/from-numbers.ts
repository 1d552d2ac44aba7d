import {Field, Float64, makeData} from 'apache-arrow';
import {Column} from './column.js';

/** A column that views some doubles. */
export function columnOfDoubles(name: string, data: Float64Array): Column {
  const type = new Float64();
  return new Column(new Field(name, type, true), [makeData({type, data})]);
}
