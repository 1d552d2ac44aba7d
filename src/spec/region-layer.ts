import {closest, WhereError} from '../predicate/diagnostics.js';

export interface NamedLayer {
  name?: string | null;
  hasGeometry: boolean;
}

/** The number of the layer whose polygons gather the points of layer `own`. Throws a WhereError if there is none. */
export function regionLayer(layers: readonly NamedLayer[], own: number, wanted: string | null | undefined): number {
  const names = layers.map(({name}, i) => name ?? `Layer ${i + 1}`);
  const fit = [...layers.keys()].filter(i => i !== own && layers[i].hasGeometry);
  const found = wanted == null ? fit : fit.filter(i => names[i] === wanted);
  if (found.length === 1) return found[0];
  if (fit.length === 0)
    throw new WhereError(
      'type',
      'The region mark gathers points into the polygons of another layer, and there is none.'
    );
  const choices = fit.map(i => names[i]);
  const message = `regions must name one layer that has polygons: ${choices.join(', ')}.`;
  throw new WhereError('type', message, undefined, wanted ? closest(wanted, choices) : undefined);
}
