import './cpu/preload.js';
import './functions/preload.js';

export {where} from './dialect/template.js';
export {bitmapOf} from './gpu/bitmap.js';
export {GpuFilter} from './gpu/filter.js';
export {encodeDegrees, encodePlane, NO_POSITION} from './layers/fixed-point.js';
export {PointLayer, type PointLayerProps} from './layers/point-layer.js';
export {WhereExtension, type WhereExtensionProps} from './layers/where-extension.js';
export {Selection} from './selection/selection.js';
