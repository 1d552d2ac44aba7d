// The view, for the anywidget shell and for exported pages.
export {explore, layer} from '../../../src/explorer/index.js';
export {optionsFromPython} from '../../../src/spec/options.js';
export {storedSource} from '../wire/stored-source.js';
export {remotesOf} from './any-channel.js';
export {Mount} from './mount.js';

export const loadPrinting = (): Promise<typeof import('./printing.js')> => import('./printing.js');
