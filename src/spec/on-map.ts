import {WhereError} from '../predicate/diagnostics.js';
import type {Settings} from './options.js';

/** Throws unless these can be the settings of one of several layers, numbered from 1. */
export function checkOnMap({position}: Settings, layer: number): void {
  if (position && position.kind !== 'plot') return;
  throw new WhereError('type', `Layers share a map, so layer ${layer} needs a geometry column, or lon and lat.`);
}
