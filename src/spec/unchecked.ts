import {toExpr} from '../dialect/parse.js';
import {paramsIn} from './controls.js';
import {inScope, type Options} from './options.js';
import {type ResolvedLayer, resolveLayer} from './resolve.js';

/** For data whose columns are not known. It keeps every option, and checks only what does not depend on a column. */
export function uncheckedLayer(options: Options): ResolvedLayer {
  const {where, name, slice} = options;
  return {
    ...resolveLayer([], {...inScope('view', options), name, slice}, true),
    options: inScope('layer', options),
    paramsUsed: {where: paramsIn(toExpr(where ?? ''))}
  };
}
