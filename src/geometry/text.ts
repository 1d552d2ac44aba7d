import {toText} from '../types/to-text.js';
import {isSpatial, type Type, type Value} from '../types/type.js';
import type {Shape} from './shapes.js';
import {toWkt} from './wkt.js';

/** Any value that `rowValues` gives, as text with every digit. */
export function valueText(value: Value, type: Type): string {
  return value !== null && isSpatial(type) ? toWkt(value as Shape) : toText(value, type);
}
