// The view, for the anywidget shell and for exported pages.
export {explore, layer} from '../../../src/explorer/index.js';
export {storedSource} from '../wire/stored-source.js';
export {remotesOf} from './any-channel.js';
export {Mount} from './mount.js';
