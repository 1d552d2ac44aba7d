// `wheredeck/standalone`. The build makes this into dist/wheredeck.js, one module that imports nothing.
export * from './explorer/entry.js';
export * from './index.js';
export * from './observable/index.js';
