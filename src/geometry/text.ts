import {toText} from '../types/to-text.js';
import {isSpatial, type Type, type Value} from '../types/type.js';
import type {Shape} from './shapes.js';
import {toWkt} from './wkt.js';

/** A constant is asked for its text by each cache key and each printing, and may have a million vertices. */
const texts = new WeakMap<Shape, string>();

function wktOf(shape: Shape): string {
  if (!texts.has(shape)) texts.set(shape, toWkt(shape));
  return texts.get(shape) as string;
}

/** Any value that `rowValues` gives, as text with every digit. */
export function valueText(value: Value, type: Type): string {
  return value !== null && isSpatial(type) ? wktOf(value as Shape) : toText(value, type);
}
