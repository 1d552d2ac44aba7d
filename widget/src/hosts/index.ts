export {ExplorerModel} from './model.js';
export {ExplorerView} from './view.js';
