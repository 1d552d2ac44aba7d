export {type Template, where} from '../dialect/template.js';
export {explore, layer} from '../explorer/entry.js';
export {DataFrame} from '../frame/data-frame.js';
export {type CellOptions, defineExplorer} from './cells.js';
export {type ClauseInput, type ClauseOptions, clauseInput} from './clause-input.js';
export type {Module, Observer} from './runtime.js';
