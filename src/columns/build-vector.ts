import {type DataType, type Vector, vectorFromArray} from 'apache-arrow';
import {withGeneratedCode} from '../types/generated-code.js';

/** Arrow's `vectorFromArray`, whose builders generate code. */
export function buildVector(values: readonly unknown[], type: DataType): Vector {
  return withGeneratedCode(() => vectorFromArray(values, type));
}
