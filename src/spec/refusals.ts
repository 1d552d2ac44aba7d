/** An option that would have no effect is refused. These are the checks that need more than its own value. */
import {type GeometryKind, MARK_SPECIFIC, markIn} from './marks.js';
import type {Styled} from './option-def.js';
import {OptionRefused} from './option-refused.js';
import {OPTION_NAMES, type OptionName, optionDef} from './options.js';
import type {Position} from './positions.js';

/** The options whose use depends on what a geometry column holds. */
const BY_KIND: readonly OptionName[] = ['mark', 'fill', 'stroke', 'strokeWidth', 'elevation'];

export const dependsOnKinds = (values: Styled['values']): boolean => BY_KIND.some(name => values[name] !== undefined);

/** Undefined if only the rows can tell. */
export function kindsAt(position: Position | undefined): GeometryKind[] | undefined {
  return !position || position.kind === 'geometry' ? undefined : [position.kind === 'arc' ? 'line' : 'point'];
}

/** Why the layer cannot use an option, or could not if it were given. */
export function refusalOf(name: OptionName, layer: Styled): string | undefined {
  const isUnused = MARK_SPECIFIC.has(name) && !markIn(layer.values).takes.includes(name);
  if (isUnused) return `The ${layer.values.mark ?? 'point'} mark cannot use ${name}.`;
  return optionDef(name).refusal?.(layer) || undefined;
}

export function checkInUse(layer: Styled): void {
  for (const name of OPTION_NAMES) {
    const refusal = layer.values[name] !== undefined && refusalOf(name, layer);
    if (refusal) throw new OptionRefused(name, refusal);
  }
}
