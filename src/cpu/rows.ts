/** Compiles an expression to a loop over a block's rows. */
import {BLOCK_ROWS, type Storage} from '../columns/storage.js';
import type {Bound} from '../functions/bound.js';
import type {Columns} from './columns.js';
import {type RowLoop, scalarLoop} from './scalar-loop.js';

export type Accelerators = typeof import('./accelerators.js');

let loaded: Accelerators | undefined;

export function provideAccelerators(accelerators: Accelerators): void {
  loaded = accelerators;
}

/**
 * The code that makes expressions quick. `wheredeck` brings it, and the explorer fetches it for a table of more than a
 * block. Nothing waits for it or fails without it, since the operators' own forms give the same answers.
 */
export function acceleratorsFor({numRows}: Columns): Accelerators | undefined {
  if (!loaded && numRows > BLOCK_ROWS) import('./accelerators.js').then(provideAccelerators, () => {});
  return loaded;
}

/** With no storage, the results go into a plain array as `Value`s. */
export function compileRows(expr: Bound, table: Columns, storage?: Storage): RowLoop {
  let quick = acceleratorsFor(table)?.acceleratedLoop(expr, table, storage);
  if (quick) return quick;
  const plain = scalarLoop(expr, table, storage);
  return (...block) => {
    quick ??= loaded?.acceleratedLoop(expr, table, storage);
    (quick ?? plain)(...block);
  };
}
